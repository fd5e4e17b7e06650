import type { Evidence } from "../decision.ts";
import type { ResultFacts } from "../events.ts";
import { citeCall, type Call } from "../labels/call.ts";
import { NOBODY, type Readers } from "../readers/readers.ts";
import { isImplied, withRestriction, type Restriction } from "../readers/restrictions.ts";
import type { State } from "./state.ts";

const privateEvidence = (call: Call): Evidence => citeCall(call, "lit private", "private");

/** Who may read what a call read. `named` are the readers that its result gave, if it has come. */
function listLimits({ readers, awaitsReaders }: Call, named: Readers = NOBODY): Omit<Restriction, "source">[] {
  const limits = readers ? [{ readers, declared: false }] : [];
  if (awaitsReaders) limits.push({ readers: named, declared: awaitsReaders === "declared" });
  return limits;
}

/** The restrictions of a call whose result is not known. */
export function worstRestrictions(call: Call): Restriction[] {
  return listLimits(call).map(({ readers, declared }) => ({ readers, declared, source: privateEvidence(call) }));
}

/** Whether the session is already as restricted as this call could make it, so that its result need not be awaited. */
export function readsNothingNew(state: State, call: Call): boolean {
  if (call.secret && !state.secret) return false;
  return listLimits(call).every((limit) => isImplied(state.restrictions, limit, call.unlisted));
}

/** Records private data that nobody outside may read. */
export function restrictFully(state: State, source: Evidence): void {
  state.restrictions = withRestriction(state.restrictions, { readers: NOBODY, source, declared: false });
}

/** Records for good that a call read data. Without `facts`, its result is taken for the worst. */
export function recordRead(state: State, call: Call, facts?: ResultFacts): void {
  for (const limit of listLimits(call, facts?.secret ? NOBODY : facts?.readers)) {
    if (isImplied(state.restrictions, limit, call.unlisted)) continue;
    state.restrictions = withRestriction(state.restrictions, {
      readers: limit.readers,
      declared: limit.declared,
      source: privateEvidence(call),
    });
  }
  if (!call.secret && !facts?.secret) return;
  restrictFully(state, privateEvidence(call));
  state.secret ??= citeCall(call, "read a secret", "private");
}
