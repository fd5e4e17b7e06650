import * as z from "zod/mini";
import type { Evidence, Objection } from "../decision.ts";
import type { TurnEvent, UsageEvent } from "../events.ts";
import { compileGlobs, compileTable } from "../glob.ts";
import { quickHash } from "../hash.ts";
import { citeCall, type Call } from "../labels/call.ts";
import { entryKeys, mapping, optional, refusal, text, texts } from "../policy-file/fields.ts";
import { defineKind } from "./policy.ts";

/** How many of the latest counted calls are searched for repeats. */
const WINDOW = 50;
const TOKENS_PER_PRICE = 1_000_000;

const amount = z.number().check(z.gte(0));
const price = mapping({ input: amount, output: amount, cached: optional(amount, "Default: as input.") });

const schema = mapping({
  ...entryKeys("limit"),
  tools: optional(texts, "The tools that are counted, together. Default: all."),
  max: optional(z.int().check(z.gte(0)), "How many calls a session may make."),
  repeats: optional(
    z.int().check(z.gte(1), z.lte(WINDOW)),
    `How often one tool may be called with the same arguments within ${WINDOW} counted calls.`,
  ),
  tokens: optional(
    z.int().check(z.gte(0)),
    "How many tokens, in and out, a session may use through the model channel.",
  ),
  cost: optional(amount, "How much a session may spend through the model channel, at `prices`."),
  prices: optional(z.record(text, price), "What a million tokens cost, by a model's name or glob."),
  verdict: refusal("deny"),
}).check(
  z.refine(
    ({ max, repeats, tokens, cost }) => (max ?? repeats ?? tokens ?? cost) !== undefined,
    "add `max`, `repeats`, `tokens` or `cost`",
  ),
  z.refine(
    ({ cost, prices }) => cost === undefined || prices !== undefined,
    "`cost` needs `prices`, such as { my-model: { input: 3, output: 15 } }",
  ),
);

/** One counted call, or what one request to a model used. */
interface LimitNote {
  source?: Evidence;
  hash?: number;
  tokens?: number;
  cost?: number;
}

interface Tally {
  calls: number;
  hashes: number[];
  last?: Evidence;
  tokens?: number;
  cost?: number;
}

const hashCall = ({ tool, args }: Call): number => quickHash([tool, args]);

function costAt({ input, output, cached = input }: z.infer<typeof price>, usage: UsageEvent): number {
  const cachedTokens = Math.min(usage.cached_tokens ?? 0, usage.input_tokens);
  const total = (usage.input_tokens - cachedTokens) * input + cachedTokens * cached + usage.output_tokens * output;
  return total / TOKENS_PER_PRICE;
}

function denyTurn(cause: string, advice: string): Objection {
  return { verdict: "deny", cause, next: "", advice, evidence: [] };
}

export const limit = defineKind<z.infer<typeof schema>, Tally, LimitNote>({
  use: "limit",
  summary: "Caps a session's calls, tokens or cost, and stops one call repeated in a loop.",
  schema,
  compile({ tools = ["*"], max, repeats, tokens, cost, prices = {}, verdict = "deny" }) {
    const countsTool = (max ?? repeats) === undefined ? () => false : compileGlobs(tools);
    const findPrice = compileTable(Object.entries(prices));

    function findExcess(call: Call, state: Tally | undefined, own: number): [cause: string, key: string] | undefined {
      if (max !== undefined && (state?.calls ?? 0) - own >= max) {
        return [`This session has used all ${max} of its calls of ${tools.join(", ")}.`, "max"];
      }
      if (repeats === undefined || !state) return undefined;
      const hash = hashCall(call);
      const same = state.hashes.filter((earlier) => earlier === hash).length - own;
      if (same < repeats) return undefined;
      return [`${call.tool} is in a loop: it has run ${same} times with these arguments.`, "repeats"];
    }

    function judgeTurn({ model }: TurnEvent, state: Tally | undefined): Objection | undefined {
      if (tokens !== undefined && (state?.tokens ?? 0) >= tokens) {
        return denyTurn(
          `This session has used all ${tokens} of its tokens.`,
          "Raise this policy's `tokens`, or open a new session.",
        );
      }
      if (cost === undefined) return undefined;
      if (!findPrice(model)) {
        return denyTurn(
          `The model ${JSON.stringify(model)} has no price, so its cost cannot be capped.`,
          "Add it to this policy's `prices`.",
        );
      }
      if ((state?.cost ?? 0) < cost) return undefined;
      return denyTurn(
        `This session has spent all of its budget of ${cost}.`,
        "Raise this policy's `cost`, or open a new session.",
      );
    }

    return {
      judge(call, state, _session, isCounted) {
        const [cause, key] = (countsTool(call.tool) && findExcess(call, state, Number(isCounted))) || [];
        if (!cause) return undefined;
        const advice = `If the work needs more, raise this policy's \`${key}\`.`;
        return { verdict, cause, advice, evidence: state?.last ? [state.last] : [] };
      },
      treatsAlike: (tool, other) => countsTool(tool) === countsTool(other),
      tools,
      judgeTurn: (tokens ?? cost) === undefined ? undefined : judgeTurn,
      describe: (tool) => (countsTool(tool) ? { verdict, always: false, when: "past its limit" } : undefined),
      recordCall(call) {
        if (!countsTool(call.tool)) return undefined;
        return { source: citeCall(call, "was the last one counted"), hash: repeats && hashCall(call) };
      },
      recordUnknown: (source) => ({ source }),
      recordUsage(usage) {
        const known = findPrice(usage.model);
        // A model with no price was let through only while observing, or is an alias. Charge the highest price.
        const costs = (known ? [known] : Object.values(prices)).map((each) => costAt(each, usage));
        return { tokens: usage.input_tokens + usage.output_tokens, cost: Math.max(0, ...costs) };
      },
    };
  },
  apply(state = { calls: 0, hashes: [] }, { source, hash, tokens = 0, cost = 0 }) {
    if (!source) return { ...state, tokens: (state.tokens ?? 0) + tokens, cost: (state.cost ?? 0) + cost };
    if (hash !== undefined && state.hashes.push(hash) > WINDOW) state.hashes.shift();
    return { ...state, calls: state.calls + 1, last: source };
  },
});
