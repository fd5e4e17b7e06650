import * as z from "zod/mini";
import type { Objection } from "../decision.ts";
import { parseDestinations, percentDecode } from "../net/index.ts";
import { splitPaths } from "../labels/destinations.ts";
import { compileGlobs, mayMatchPrefix } from "../glob.ts";
import { stringsIn, valuesAt, type JsonObject } from "../json.ts";
import { SENSITIVE_KINDS, compileMasker, type SensitiveKind } from "../secrets/index.ts";
import { entryKeys, mapping, optional, texts } from "../policy-file/fields.ts";
import { defineKind } from "./policy.ts";

const listKinds = (found: Set<SensitiveKind>): string => [...found].sort().join(", ");

function reportMasks(found: Set<SensitiveKind>, where: string, masked: Partial<Objection>): Objection | undefined {
  if (found.size === 0) return undefined;
  const advice =
    "If it is needed whole, leave its kind out of `detect`, or narrow the redact policy's `tools` or `results`.";
  return { verdict: "modify", cause: `Masked in ${where}: ${listKinds(found)}.`, advice, evidence: [], ...masked };
}

export const redact = defineKind({
  use: "redact",
  summary: "Masks secrets and personal data in outbound arguments, and optionally in results.",
  schema: mapping({
    ...entryKeys("redact"),
    detect: optional(z.array(z.enum(SENSITIVE_KINDS)), "What is masked. Default: all."),
    tools: optional(texts, "The tools whose arguments are masked. Default: every outbound call."),
    results: optional(z.union([z.boolean(), texts]), "Mask results too: those of all tools, or of the tools listed."),
  }),
  compile({ detect = [...SENSITIVE_KINDS], tools, results = false }) {
    const mask = compileMasker(detect);
    const masksArguments = tools && compileGlobs(tools);
    const maskedTools = results === true ? ["*"] : results || [];
    const masksResult = results && compileGlobs(maskedTools);
    return {
      judge(call) {
        if (!(masksArguments ? masksArguments(call.tool) : call.legs.outbound)) return undefined;
        if (call.oversizedText) {
          const cause = `${call.tool} sends a text file that is too long to inspect, so it could not be masked.`;
          const advice = "If files of this size must pass, leave this tool out of the redact policy's `tools`.";
          return { verdict: "deny", cause, next: "Send it in smaller parts.", advice, evidence: [] };
        }
        const found = new Set<SensitiveKind>();
        // An IBAN may be the destination itself. Sensitive data inside a URL or an address is denied, not masked.
        const keep = splitPaths(call.label.destinations ?? []);
        for (const written of stringsIn([call.reaches, keep.map((path) => valuesAt(call.args, path))])) {
          if (parseDestinations(written).some(({ kind }) => kind !== "name"))
            mask(percentDecode(written.replaceAll("+", " ")), found);
        }
        if (found.size > 0) {
          const cause = `A destination of ${call.tool} holds sensitive data (${listKinds(found)}), and a destination is never altered.`;
          return {
            verdict: "deny",
            cause,
            next: "Leave it out of the URL or address.",
            advice: "If it must be there, leave this tool out of the redact policy's `tools`.",
            evidence: [],
          };
        }
        const args = mask(call.args, found, keep) as JsonObject;
        return reportMasks(found, `the arguments of ${call.tool}`, { args });
      },
      describe: () => undefined,
      inspects: () => detect,
      masksResultsOf: (prefix) => maskedTools.some((glob) => mayMatchPrefix(glob, prefix)),
      masksResult: masksResult ? (call) => masksResult(call.tool) : undefined,
      judgeResult({ content }) {
        if (content === undefined) {
          const cause = "The result could not be inspected, so it could not be masked.";
          return {
            verdict: "deny",
            cause,
            next: "Ask for less at a time.",
            advice: "If such results must pass, leave this tool out of the redact policy's `results`.",
            evidence: [],
          };
        }
        const found = new Set<SensitiveKind>();
        return reportMasks(found, "the result", { content: mask(content, found) });
      },
    };
  },
});
