import * as z from "zod/mini";
import type { JsonObject } from "../core/index.ts";
import { POLICY_KINDS } from "../core/policies/kinds.ts";
import type { Gate, Refused } from "./channels/gate.ts";

// The agent's two tools. There is none that removes, edits or relabels.

export function browsePolicies(): { policies: { use: string; summary: string; schema: JsonObject }[] } {
  return {
    policies: POLICY_KINDS.map(({ use, summary, schema }) => ({ use, summary, schema: z.toJSONSchema(schema) })),
  };
}

/** `entry` is one entry of `policies`. Throws a `Problem` that names the mistake if it is wrong. */
export async function proposePolicy(gate: Gate, entry: JsonObject): Promise<Refused | { added: JsonObject }> {
  return (await gate.propose(entry)) ?? { added: entry };
}
