import type { ResultEvent } from "../events.ts";
import type { Call } from "../labels/call.ts";
import { KINDS_BY_USE } from "../policies/kinds.ts";
import { addOpen, close, findClosed, findOpen, findRepeated, light, settle } from "./open-calls.ts";
import type { OpenCall, State } from "./state.ts";
import type { Change, Step } from "./step.ts";

const MOST_GRANTS = 256;
const MOST_MADE = 256;

function admit(state: State, open: OpenCall, { legs, lookup, makes }: Call): void {
  open.admitted = true;
  if (makes) state.made = [...new Set([...state.made, ...makes])].slice(-MOST_MADE);
  if (legs.untrusted) light(state, "untrusted", open.call);
  if (!legs.private) return;
  if (!lookup) light(state, "private", open.call);
  else if (!open.provisional) {
    open.provisional = true;
    state.provisional++;
  }
}

function applyCall(state: State, call: Call, { admitted, retry, kept }: Change): void {
  const repeated = retry ? findRepeated(state, call) : undefined;
  const open = repeated ?? { call, admitted: false, provisional: false };
  if (admitted) admit(state, open, call);
  if (repeated) return;
  // When two open calls share an id, no result is known to be either's, so neither light can be withdrawn.
  const twin = findOpen(state, call.session, call.id);
  if (twin) settle(state, twin, true);
  if (twin || !kept) settle(state, open, true);
  if (kept) addOpen(state, open);
}

function applyResult(state: State, result: ResultEvent, empty: boolean): void {
  const open = findOpen(state, result.session, result.call);
  if (open) {
    if (!open.admitted) admit(state, open, open.call);
    settle(state, open, !empty);
    close(state, open);
  } else if (!empty) {
    const call = findClosed(state, result);
    if (call?.legs.private) light(state, "private", call);
  }
}

/** The one function that changes state. Apply each step before deciding the next. */
export function apply(state: State, { event, change }: Pick<Step, "event" | "change">): void {
  if (state.root === undefined) {
    // A sub-agent whose parent is not on record is still a sub-agent.
    state.root = (event.type === "session" && event.parent) || event.session;
    if (event.type === "session") {
      state.vars = event.vars ?? {};
      state.intent = event.intent;
    }
  }
  if (change.call) applyCall(state, change.call, change);
  else if (event.type === "result") applyResult(state, event, change.facts?.empty ?? false);

  if (change.notes) {
    for (const { use, key, note } of change.notes) {
      state.policies[key] = KINDS_BY_USE.get(use)?.apply?.(state.policies[key], note);
    }
  }
  if (change.lights) {
    for (const source of change.lights) {
      const leg = source.leg as "untrusted" | "private";
      if (!state[leg] || state[leg].unlisted) state[leg] = source;
    }
  }
  if (change.spent) state.grants = state.grants.filter(({ request }) => request !== change.spent);
  if (change.granted) state.grants = [...state.grants.slice(1 - MOST_GRANTS), change.granted];
  if (change.added) state.added = [...state.added, change.added];
}
