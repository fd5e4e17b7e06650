import * as z from "zod/mini";
import { conditionOver, evaluate } from "../conditions/condition.ts";
import { nameOf, type Evidence } from "../decision.ts";
import { compileGlobs, compileTable } from "../glob.ts";
import { stringsIn, type JsonObject, parseJson } from "../json.ts";
import { citeCall } from "../labels/call.ts";
import { entryKeys, mapping, optional, refusal, text, texts } from "../policy-file/fields.ts";
import { toNfc } from "../unicode.ts";
import { defineKind } from "./policy.ts";

const EVIDENCE_KEPT = 5;
const LABEL_KEYS = ["classification", "sensitivity", "label"];

const points = z.record(text, z.number().check(z.gte(0)));

const schema = mapping({
  ...entryKeys("risk"),
  points: optional(points, "What a call of each tool adds to the score."),
  labels: optional(points, "What each sensitivity label adds when a result carries it. Only the highest counts."),
  label_keys: optional(texts, `What a label follows, as in "Sensitivity: secret". Default: ${LABEL_KEYS.join(", ")}.`),
  start: optional(z.union([z.number().check(z.gte(0)), conditionOver("vars")]), "The score at the start. Default: 0."),
  threshold: optional(z.number().check(z.gte(0)), "A guarded call is refused at this score or over. Default: 50."),
  guards: optional(texts, "The tools that are refused. Default: every outbound call."),
  verdict: refusal("deny"),
});

interface RiskNote {
  points: number;
  source: Evidence;
}

interface Score {
  points: number;
  latest: Evidence[];
}

const anyOf = (words: string[]): string =>
  words.map((word) => word.replaceAll(/[$()*+.?[\\\]^{|}/]/g, "\\$&")).join("|");

/** Many tools return JSON as text. */
function listFields(text: string): string[] {
  return /^\s*[[{]/.test(text) ? [text, ...stringsIn(parseJson(text))] : [text];
}

/** Finds the highest label that follows one of `keys`, in JSON or prose, or that stands on a line or in a field alone. */
function compileLabelSearch(labels: Record<string, number>, keys: string[]): (content: unknown) => number {
  const searches = Object.entries(labels)
    .sort(([, a], [, b]) => b - a)
    .map(([label, worth]) => {
      const before = String.raw`(?:${anyOf(keys)})\w{0,20}[\\"'* ]{0,4}[:=][\s\\"'*[]{0,20}`;
      const alone = String.raw`^[ \t#*=[-]{0,40}${anyOf([label])}[ \t*=\]\r-]{0,40}$`;
      const pattern = new RegExp(String.raw`${before}${anyOf([label])}(?![\p{L}\p{N}_-])|${alone}`, "imu");
      // Most results lack the label's word, which is far quicker to search for.
      return { worth, word: new RegExp(anyOf([label]), "iu"), pattern };
    });
  return (content) => {
    const all = toNfc(stringsIn(content).flatMap(listFields).join("\n"));
    return searches.find(({ word, pattern }) => word.test(all) && pattern.test(all))?.worth ?? 0;
  };
}

export const risk = defineKind<z.infer<typeof schema>, Score, RiskNote, number>({
  use: "risk",
  summary: "Adds up points for what the session has read, and refuses guarded calls at a threshold.",
  schema,
  compile({ points = {}, labels = {}, label_keys = LABEL_KEYS, start = 0, threshold = 50, guards, verdict = "deny" }) {
    const pointsFor = compileTable(Object.entries(points));
    const isGuarded = guards && compileGlobs(guards);
    const highestLabelIn = compileLabelSearch(labels, label_keys);
    const highestLabel = Math.max(0, ...Object.values(labels));
    const worstCall = highestLabel + Math.max(0, ...Object.values(points));

    function score(state: Score | undefined, vars: JsonObject): number {
      const first = typeof start === "number" ? start : evaluate(start, { vars });
      if ((typeof first !== "number" && typeof first !== "bigint") || Number.isNaN(first)) {
        throw new Error("`start` did not give a number");
      }
      return Math.max(0, Number(first)) + (state?.points ?? 0);
    }

    return {
      score,
      judge(call, state, session, isCounted) {
        if (!(isGuarded ? isGuarded(call.tool) : call.legs.outbound)) return undefined;
        const before = score(state, session.vars) - (isCounted ? (pointsFor(call.tool) ?? 0) : 0);
        if (before < threshold) return undefined;
        const evidence = state?.latest ?? [];
        const after = evidence.length > 0 ? `, after ${evidence.map(nameOf).join(", ")}` : "";
        return {
          verdict,
          cause: `The risk score is ${before}${after}. That has reached the threshold of ${threshold}, so ${call.tool} is refused.`,
          advice: "Split the work over sessions that each read less, or raise this policy's `threshold`.",
          evidence,
        };
      },
      treatsAlike: (tool, other) => pointsFor(tool) === pointsFor(other) && isGuarded?.(tool) === isGuarded?.(other),
      tools: [...Object.keys(points), ...(guards ?? [])],
      describe: (tool) =>
        (isGuarded?.(tool) ?? true) ? { verdict, always: false, when: "once its score is reached" } : undefined,
      expressions: () => (typeof start === "string" ? [start] : []),
      recordCall(call) {
        const points = pointsFor(call.tool);
        return points ? { points, source: citeCall(call, `scored ${points}`) } : undefined;
      },
      recordUnknown: (source) => ({ points: worstCall, source: { ...source, note: `scored ${worstCall}` } }),
      watches: highestLabel > 0 ? () => true : undefined,
      inspects: () => [labels, label_keys],
      // A result that could not be inspected may carry any label.
      inspect: ({ content }) => (content === undefined ? highestLabel : highestLabelIn(content)) || undefined,
      recordResult: (points, call) => ({
        points,
        source: citeCall(call, `scored ${points} for a sensitivity label`),
      }),
    };
  },
  apply: (state, { points, source }) => ({
    points: (state?.points ?? 0) + points,
    latest: [...(state?.latest.slice(1 - EVIDENCE_KEPT) ?? []), source],
  }),
});
