import * as z from "zod/mini";
import type { Evidence } from "../decision.ts";
import { compileGlobs } from "../glob.ts";
import { quickHash } from "../hash.ts";
import { evidenceOf, type Call } from "../labels/call.ts";
import { entryKeys, mapping, optional, refusal, texts } from "../policy-file/fields.ts";
import { defineKind } from "./policy.ts";

/** How many of the latest counted calls are searched for repeats. */
const WINDOW = 50;

const schema = mapping({
  ...entryKeys("limit"),
  tools: optional(texts, "The tools that are counted, together. Default: all."),
  max: optional(z.int().check(z.gte(0)), "How many calls a session may make."),
  repeats: optional(
    z.int().check(z.gte(1), z.lte(WINDOW)),
    `How often one tool may be called with the same arguments within ${WINDOW} counted calls.`,
  ),
  verdict: refusal("deny"),
}).check(z.refine(({ max, repeats }) => (max ?? repeats) !== undefined, "add `max`, `repeats` or both"));

interface Counted {
  source: Evidence;
  hash?: number;
}

interface Tally {
  calls: number;
  hashes: number[];
  last: Evidence;
}

const hashOf = ({ tool, args }: Call): number => quickHash([tool, args]);

export const limit = defineKind<z.infer<typeof schema>, Tally, Counted>({
  use: "limit",
  summary: "Caps the calls that a session may make, and stops one call repeated in a loop.",
  schema,
  compile({ tools = ["*"], max = Infinity, repeats, verdict = "deny" }) {
    const isCounted = compileGlobs(tools);

    function excess(call: Call, state: Tally | undefined): string | undefined {
      const own = Number(call.counted);
      if ((state?.calls ?? 0) - own >= max)
        return `This session has used all ${max} of its calls of ${tools.join(", ")}.`;
      if (repeats === undefined || !state) return undefined;
      const hash = hashOf(call);
      const same = state.hashes.reduce((count, earlier) => count + Number(earlier === hash), -own);
      return same >= repeats ? `${call.tool} is in a loop: it has run ${same} times with these arguments.` : undefined;
    }

    return {
      judge(call, state) {
        const cause = isCounted(call.tool) && excess(call, state);
        if (!cause) return undefined;
        return {
          verdict,
          cause,
          advice: "Have a person go on from here, or raise the limit.",
          evidence: state ? [state.last] : [],
        };
      },
      recordCall(call) {
        if (!isCounted(call.tool)) return undefined;
        return { source: evidenceOf(call, "was the last one counted"), hash: repeats && hashOf(call) };
      },
      recordUnknown: (source) => ({ source }),
    };
  },
  apply(state, { source, hash }) {
    const hashes = state?.hashes ?? [];
    if (hash !== undefined && hashes.push(hash) > WINDOW) hashes.shift();
    return { calls: (state?.calls ?? 0) + 1, hashes, last: source };
  },
});
