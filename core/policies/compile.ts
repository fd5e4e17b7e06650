import { InputError } from "../errors.ts";
import { canonicalJson } from "../json.ts";
import type { Labels } from "../labels/labels.ts";
import { describeMistake, mistakesIn } from "../policy-file/mistakes.ts";
import { POLICY_KINDS, policyEntry, type PolicyEntry } from "./kinds.ts";
import type { Policy } from "./policy.ts";

/** A policy that is in force. */
export interface Active {
  use: string;
  name: string;
  /** Where its state is kept. No other policy has this key, even one of the same name. */
  key: string;
  policy: Policy;
}

/** The policies in force, and those of them that have each optional job, so that no call asks the others. */
export interface InForce {
  all: readonly Active[];
  recording: readonly Active[];
  watching: readonly Active[];
  masking: readonly Active[];
}

export function inForce(all: readonly Active[]): InForce {
  const having = (job: keyof Policy): Active[] => all.filter(({ policy }) => policy[job]);
  return { all, recording: having("recordCall"), watching: having("watches"), masking: having("masksResult") };
}

/** Compiles in an order of its own, so that the order in which they were written cannot matter. */
export function compilePolicies(entries: readonly PolicyEntry[], labels: Labels, scope = ""): Active[] {
  const uses = new Map<string, number>();
  return POLICY_KINDS.flatMap((kind) =>
    entries
      .filter((entry) => entry.use === kind.use)
      .map((entry) => ({ entry, order: canonicalJson([entry.name ?? entry.use, entry]) }))
      .sort((a, b) => (a.order < b.order ? -1 : 1))
      .map(({ entry }) => {
        const name = entry.name ?? entry.use;
        const key = `${scope}${kind.use}:${name}`;
        const nth = uses.get(key) ?? 0;
        uses.set(key, nth + 1);
        return { use: kind.use, name, key: `${key}:${nth}`, policy: kind.compile(entry, labels) };
      }),
  );
}

/** Checks one entry of `policies` that came as JSON. Await `loadConditions` first. Throws an `InputError`. */
export function parsePolicyEntry(value: unknown): PolicyEntry {
  const checked = policyEntry.safeParse(value);
  if (checked.success) return checked.data;
  throw new InputError(mistakesIn(checked.error.issues, value).map(describeMistake).join(" "));
}
