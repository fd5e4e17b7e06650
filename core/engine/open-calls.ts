import { digestOf } from "../digest.ts";
import type { ResultEvent, ResultFacts } from "../events.ts";
import { canonicalJson } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { recordRead } from "./private-reads.ts";
import type { OpenCall, State } from "./state.ts";

const MAX_OPEN_CALLS = 1024;
/** Past this many characters of arguments, open calls keep only digests. */
const MAX_OPEN_SIZE = 256 * 1024;
const ANSWERED_CALLS_KEPT = 16;

/** The length keeps the session from running into the id. */
export const toCallKey = (session: string, id: string): string => `${session.length} ${session}${id}`;

function withoutArguments(call: Call): Call {
  return { ...call, args: {}, argsDropped: true };
}

/** The latest open call with this id. It is the one that a result answers, since a refused one will have had none. */
export function findOpen({ open }: State, session: string, id: string): OpenCall | undefined {
  return open.size === 0 ? undefined : open.get(toCallKey(session, id))?.at(-1);
}

/** The open call that `call` is a retry of. */
export function findRepeated(state: State, call: Call): OpenCall | undefined {
  const last = findOpen(state, call.session, call.id);
  return last?.call.tool === call.tool && hasSameArguments(last, call) ? last : undefined;
}

export function hasSameArguments({ call, digest }: OpenCall, { args }: Call): boolean {
  return digest ? digest === digestOf(args) : canonicalJson(call.args) === canonicalJson(args);
}

export function findAnswered({ answered }: State, result: ResultEvent): Call | undefined {
  return answered.findLast(({ id, session }) => id === result.call && session === result.session);
}

/** Oldest first. */
export function listOpen({ open }: State): OpenCall[] {
  return [...open.values()].flat();
}

/** Ends the wait for a pending call's result. Without `facts`, the call is taken to have read data with no readers. */
export function settle(state: State, open: OpenCall, facts?: ResultFacts): void {
  if (!open.pending) return;
  open.pending = false;
  state.pendingCalls--;
  if (!facts?.empty) recordRead(state, open.call, facts);
}

/** If one of the open calls with this call's id brings in untrusted text, any of their results may be that text. */
export function distrustSharedId(state: State, { session, id }: Call): void {
  const sharing = state.open.get(toCallKey(session, id)) ?? [];
  if (sharing.length < 2 || !sharing.some(({ call, admitted }) => admitted && call.legs.untrusted)) return;
  for (const open of sharing) {
    const { legs, label } = open.call;
    open.call = { ...open.call, legs: { ...legs, untrusted: true }, label: { ...label, vouches: [], links: false } };
  }
}

/** Forgets the older half at once, so that the cost per call stays flat. */
function forgetOldest(state: State): void {
  for (const [key, calls] of state.open) {
    if (state.openCalls <= MAX_OPEN_CALLS / 2) return;
    for (const open of calls) {
      settle(state, open);
      state.forgotRefused ||= !open.admitted;
      state.openSize -= open.size;
    }
    state.openCalls -= calls.length;
    state.open.delete(key);
  }
}

export function addOpen(state: State, open: OpenCall): void {
  const key = toCallKey(open.call.session, open.call.id);
  if (!state.open.get(key)?.push(open)) state.open.set(key, [open]);
  state.openSize += open.size;
  if (++state.openCalls > MAX_OPEN_CALLS) forgetOldest(state);
  if (state.openSize <= MAX_OPEN_SIZE) return;
  state.openSize = 0;
  for (const each of listOpen(state).filter(({ size }) => size > 0)) {
    Object.assign(each, { digest: digestOf(each.call.args), call: withoutArguments(each.call), size: 0 });
  }
}

/** `open` is what `findOpen` gave. */
export function close(state: State, open: OpenCall): void {
  const key = toCallKey(open.call.session, open.call.id);
  const calls = state.open.get(key) ?? [];
  calls.pop();
  if (calls.length === 0) state.open.delete(key);
  state.openCalls--;
  state.openSize -= open.size;
  if (state.answered.push(withoutArguments(open.call)) > ANSWERED_CALLS_KEPT) state.answered.shift();
}
