import type { Evidence } from "../decision.ts";
import type { JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { compilePolicies, inForce, type InForce } from "../policies/compile.ts";
import type { SessionView } from "../policies/policy.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { privateSource } from "./open-calls.ts";
import type { State } from "./state.ts";

const withAdded = new WeakMap<State["added"], { file: PolicyFile; policies: InForce }>();

/** The file's policies and then the session's own, each of which has a key that no other can take. */
export function policiesOf(file: PolicyFile, { added }: State): InForce {
  if (added.length === 0) return file.policies;
  const known = withAdded.get(added);
  if (known?.file === file) return known.policies;
  const own = added.flatMap((entry, nth) => compilePolicies([entry], file.labels, `added ${nth} `));
  const policies = inForce([...file.policies.all, ...own]);
  withAdded.set(added, { file, policies });
  return policies;
}

/** A read-only view of a session's state, for policies and for display. */
export class Session implements SessionView {
  readonly #file: PolicyFile;
  readonly #state: State;
  readonly #subAgent: string | undefined;

  /** With `subAgent`, the view is that sub-agent's. */
  constructor(file: PolicyFile, state: State, subAgent?: string) {
    this.#file = file;
    this.#state = state;
    this.#subAgent = subAgent;
  }

  get vars(): JsonObject {
    return this.#state.vars;
  }

  get intent(): string | undefined {
    return this.#state.intent;
  }

  get untrusted(): Evidence | undefined {
    const lit = this.#state.untrusted;
    if (this.#subAgent === undefined || (lit && !lit.unlisted)) return lit;
    return { call: this.#subAgent, tool: "sub-agent", kind: "sub-agent", leg: "untrusted", note: "lit untrusted" };
  }

  get private(): Evidence | undefined {
    return privateSource(this.#state);
  }

  vouchesFor(call: Call): boolean {
    return this.#file.policies.all.some(({ key, policy }) =>
      policy.vouchesFor?.(call, this.#state.policies[key], this),
    );
  }

  /** Only the file's own, so that an added policy cannot shadow a score that a rule reads. Throws if a `start` does. */
  scores(): Record<string, number> {
    const scores = new Map<string, number>();
    for (const { name, key, policy } of this.#file.policies.all) {
      const score = policy.score?.(this.#state.policies[key], this.vars);
      if (score !== undefined) scores.set(name, score);
    }
    return Object.fromEntries(scores);
  }
}
