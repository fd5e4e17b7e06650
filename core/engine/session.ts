import type { Evidence } from "../decision.ts";
import type { JsonObject } from "../json.ts";
import { citeCall, type Call } from "../labels/call.ts";
import type { LabellingView } from "../labels/classify.ts";
import { compilePolicies, inForce, type InForce } from "../policies/compile.ts";
import type { SessionView } from "../policies/policy.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { compileReads, type PolicyReads } from "../policy-file/reads.ts";
import { findReach, type Reach } from "../readers/outside.ts";
import { includes, intersect, type Readers, type Recipient } from "../readers/readers.ts";
import type { Restriction } from "../readers/restrictions.ts";
import { findOpen } from "./open-calls.ts";
import { worstRestrictions } from "./private-reads.ts";
import type { State } from "./state.ts";

interface SessionPolicies {
  policies: InForce;
  reads: PolicyReads;
}

const withAdded = new WeakMap<State["added"], SessionPolicies & { file: PolicyFile }>();

/** The file's policies and then the session's own, each of which has a key that no other can take. */
export function findPolicies(file: PolicyFile, { added }: State): SessionPolicies {
  if (added.length === 0) return file;
  const cached = withAdded.get(added);
  if (cached?.file === file) return cached;
  const own = added.flatMap((entry, nth) => compilePolicies([entry], file.labels, `added ${nth} `));
  const policies = inForce([...file.policies.all, ...own]);
  const compiled = { file, policies, reads: compileReads(file.labels, policies) };
  withAdded.set(added, compiled);
  return compiled;
}

/** A read-only view of a session's state, for policies and for display. */
export class Session implements SessionView, LabellingView {
  readonly #file: PolicyFile;
  readonly #state: State;
  readonly #id: string | undefined;
  #reach: { call: Call; reach: Reach } | undefined;

  /** With the `id` of a sub-agent, the view is that sub-agent's. */
  constructor(file: PolicyFile, state: State, id?: string) {
    this.#file = file;
    this.#state = state;
    this.#id = id;
  }

  get isSubAgent(): boolean {
    return this.#id !== undefined && this.#id !== (this.#state.root ?? this.#id);
  }

  get vars(): JsonObject {
    return this.#state.vars;
  }

  get context(): State["context"] {
    return this.#state.context;
  }

  get memory(): State["workspace"] {
    return this.#state.workspace;
  }

  /** The trusted destinations, and the readers of anything that the session has read. */
  get knownDestinations(): string[] {
    const readers = this.#state.restrictions.flatMap(({ readers }) => [...readers.patterns, ...readers.destinations]);
    return [...this.#file.labels.trusted, ...readers];
  }

  get intent(): string | undefined {
    return this.#state.intent;
  }

  get hasVouchingPrompt(): boolean {
    return this.#state.hasVouchingPrompt;
  }

  get ranOpaqueTool(): boolean {
    return this.#state.ranOpaqueTool;
  }

  /** A policy caps the session's tokens or cost. */
  get hasBudget(): boolean {
    return findPolicies(this.#file, this.#state).policies.all.some(({ policy }) => policy.judgeTurn !== undefined);
  }

  /** A policy masks the results of some tools. */
  get masksResults(): boolean {
    return findPolicies(this.#file, this.#state).policies.masking.length > 0;
  }

  /** Whether the call with this id awaits its result. */
  isOpen(id: string): boolean {
    return findOpen(this.#state, this.#id ?? this.#state.root ?? "", id) !== undefined;
  }

  get untrusted(): Evidence | undefined {
    const lit = this.#state.untrusted;
    if (!this.isSubAgent || (lit && !lit.unlisted)) return lit;
    const call = this.#id as string;
    return { call, tool: "sub-agent", kind: "sub-agent", leg: "untrusted", note: "lit untrusted" };
  }

  get private(): Evidence | undefined {
    const { restrictions } = this.#state;
    return (restrictions.find(({ source }) => !source.unlisted) ?? restrictions[0] ?? this.restrictions[0])?.source;
  }

  get secret(): Evidence | undefined {
    if (this.#state.secret) return this.#state.secret;
    const call = this.#pendingCalls().find(({ secret }) => secret);
    return call && citeCall(call, "read a secret", "private");
  }

  get restrictions(): readonly Restriction[] {
    if (this.#state.pendingCalls === 0) return this.#state.restrictions;
    const all = [...this.#state.restrictions];
    for (const call of this.#pendingCalls()) all.push(...worstRestrictions(call));
    return all;
  }

  /** Who may read all the private data that the session has seen. Undefined while it has seen none. */
  get readers(): Readers | undefined {
    const all = this.restrictions.map(({ readers }) => readers);
    return all.length > 0 ? all.reduce(intersect) : undefined;
  }

  isReader(recipient: Recipient): boolean {
    const { restrictions } = this;
    return restrictions.length > 0 && restrictions.every(({ readers }) => includes(readers, recipient));
  }

  restrictionsWith(call: Call): readonly Restriction[] {
    return call.legs.private ? [...this.restrictions, ...worstRestrictions(call)] : this.restrictions;
  }

  reachOf(call: Call): Reach {
    if (this.#reach?.call !== call) this.#reach = { call, reach: findReach(call, this.#file.labels.isTrusted) };
    return this.#reach.reach;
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

  #pendingCalls(): Call[] {
    const calls: Call[] = [];
    if (this.#state.pendingCalls === 0) return calls;
    for (const sameId of this.#state.open.values())
      for (const { call, pending } of sameId) if (pending) calls.push(call);
    return calls;
  }
}
