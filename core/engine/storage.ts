import type { Event } from "../events.ts";
import type { JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { apply } from "./apply.ts";
import { newState, type OpenCall, type State } from "./state.ts";
import type { Change, Step } from "./step.ts";

/** A step as a log keeps it: a result is reduced to its facts, and a call's arguments stand once. */
export interface StoredStep {
  event: Event;
  change: Change;
}

/** Serialise it before the step is applied, since state takes over parts of a change. */
export function storeStep({ event, change }: Step): StoredStep {
  if (change.call) return { event, change: { ...change, call: { ...change.call, args: {} } } };
  if (event.type !== "result") return { event, change };
  const { content: _content, ...rest } = event;
  return { event: { ...rest, facts: change.facts }, change: { ...change, facts: undefined } };
}

export function applyStored(state: State, { event, change }: StoredStep): void {
  if (event.type === "call" && change.call && change.call.digest === undefined) change.call.args = event.args;
  apply(state, { event, change: event.type === "result" ? { ...change, facts: event.facts } : change });
}

/**
 * A snapshot, as plain JSON, with each call as `clean` gives it. It shares parts with `state`, so serialise it at once.
 */
export function storeState(state: State, clean = (call: Call): Call => call): JsonObject {
  let openSize = 0;
  const stored = (open: OpenCall): OpenCall => {
    const call = clean(open.call);
    openSize += call.size;
    return { ...open, call };
  };
  const open = Array.from(state.open, ([id, calls]) => [id, calls.map(stored)]);
  const latest = state.latest && stored(state.latest);
  return { ...state, latest, open, openSize, closed: state.closed.map(clean) };
}

export function restoreState(stored: JsonObject): State {
  return { ...newState(), ...stored, open: new Map(stored.open as Iterable<never>) };
}
