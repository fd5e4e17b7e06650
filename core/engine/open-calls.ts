import type { Evidence } from "../decision.ts";
import { digestOf } from "../digest.ts";
import type { ResultEvent } from "../events.ts";
import { canonicalJson } from "../json.ts";
import { evidenceOf, type Call } from "../labels/call.ts";
import type { OpenCall, State } from "./state.ts";

const MOST_OPEN_CALLS = 1024;
/** Past this many characters of arguments, open calls keep only digests. */
const MOST_OPEN_SIZE = 256 * 1024;
const CLOSED_CALLS_KEPT = 16;

const NO_ARGS = Object.freeze({});

/** The latest open call with this id. It is the one that a result answers, since a refused one will have had none. */
export function findOpen({ latest, open }: State, session: string, id: string): OpenCall | undefined {
  if (latest?.call.id === id && latest.call.session === session) return latest;
  return open.size === 0 ? undefined : open.get(id)?.findLast(({ call }) => call.session === session);
}

/** The open call that `call` is a retry of. */
export function findRepeated(state: State, call: Call): OpenCall | undefined {
  const last = findOpen(state, call.session, call.id);
  if (last?.call.tool !== call.tool) return undefined;
  const { args, digest } = last.call;
  const same = digest === undefined ? canonicalJson(args) === canonicalJson(call.args) : digest === digestOf(call.args);
  return same ? last : undefined;
}

/** Oldest first. */
function* allOpen({ open, latest }: State): Generator<OpenCall> {
  for (const calls of open.values()) yield* calls;
  if (latest) yield latest;
}

export function findClosed(state: State, { call, session }: ResultEvent): Call | undefined {
  const oldestFirst = [...state.closed.slice(state.nextClosed), ...state.closed.slice(0, state.nextClosed)];
  return oldestFirst.findLast((closed) => closed.id === call && closed.session === session);
}

/** What has `private` lit, for good or until its result. */
export function privateSource(state: State): Evidence | undefined {
  if (state.private || state.provisional === 0) return state.private;
  for (const { call, provisional } of allOpen(state))
    if (provisional) return evidenceOf(call, "lit private", "private");
  return undefined;
}

/** Lights a leg for good. A listed tool is better evidence than an unlisted one, so it takes its place. */
export function light(state: State, leg: "untrusted" | "private", call: Call): void {
  const lit = state[leg];
  if (!lit || (lit.unlisted && !call.unlisted)) state[leg] = evidenceOf(call, `lit ${leg}`, leg);
}

/** Ends a call's provisional light: for good if it `heldData`, and otherwise by withdrawing it. */
export function settle(state: State, open: OpenCall, heldData: boolean): void {
  if (!open.provisional) return;
  open.provisional = false;
  state.provisional--;
  if (heldData) light(state, "private", open.call);
}

function dropArguments(state: State, call: Call, digest: string): void {
  state.openSize -= call.size;
  call.digest = digest;
  call.args = NO_ARGS;
  call.size = 0;
}

/** Forgets the older half at once, so that the cost per call stays flat. */
function forgetOldest(state: State): void {
  for (const [id, calls] of state.open) {
    if (state.openCalls <= MOST_OPEN_CALLS / 2) return;
    for (const open of calls) {
      settle(state, open, true);
      state.forgotRefused ||= !open.admitted;
      state.openSize -= open.call.size;
    }
    state.openCalls -= calls.length;
    state.open.delete(id);
  }
}

export function addOpen(state: State, open: OpenCall): void {
  const earlier = state.latest;
  const sameId = earlier && state.open.get(earlier.call.id);
  if (sameId) sameId.push(earlier);
  else if (earlier) state.open.set(earlier.call.id, [earlier]);
  state.latest = open;
  state.openSize += open.call.size;
  if (++state.openCalls > MOST_OPEN_CALLS) forgetOldest(state);
  if (state.openSize <= MOST_OPEN_SIZE) return;
  for (const { call } of allOpen(state)) dropArguments(state, call, call.digest ?? digestOf(call.args));
}

export function close(state: State, open: OpenCall): void {
  const sameId = open === state.latest ? undefined : state.open.get(open.call.id);
  if (!sameId) state.latest = undefined;
  else if (sameId.length > 1) sameId.splice(sameId.indexOf(open), 1);
  else state.open.delete(open.call.id);
  state.openCalls--;
  dropArguments(state, open.call, "");
  state.closed[state.nextClosed] = open.call;
  state.nextClosed = (state.nextClosed + 1) % CLOSED_CALLS_KEPT;
}
