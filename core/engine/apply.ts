import type { Evidence } from "../decision.ts";
import type { Event, ResultEvent } from "../events.ts";
import { sizeOf } from "../json.ts";
import { citeCall, type Call } from "../labels/call.ts";
import { KINDS_BY_USE } from "../policies/kinds.ts";
import { resolveContext } from "../workspace/context.ts";
import { remember, type WorkspaceNote } from "../workspace/memory.ts";
import { addOpen, close, distrustSharedId, findAnswered, findOpen, settle } from "./open-calls.ts";
import { readsNothingNew, recordRead, restrictFully } from "./private-reads.ts";
import type { OpenCall, State } from "./state.ts";
import type { ApprovalChange, CallChange, ResultChange, Step } from "./step.ts";

/** Past this many approvals of each scope, the oldest lapses. */
const MAX_GRANTS = 256;

/** A listed tool is better evidence than an unlisted one, so it takes its place. */
function light(state: State, source: Evidence): void {
  if (source.leg === "private") restrictFully(state, source);
  else if (!state.untrusted || (state.untrusted.unlisted && !source.unlisted)) state.untrusted = source;
}

function noteInWorkspace(state: State, note: unknown): void {
  if (note !== undefined) state.workspace = remember(state.workspace, note as WorkspaceNote);
}

/** Lights the legs of a call that runs. */
function admit(state: State, open: OpenCall, call: Call): void {
  open.admitted = true;
  noteInWorkspace(state, call.workspaceNote);
  state.ranOpaqueTool ||= call.unlisted || call.label.shell !== undefined;
  if (call.legs.untrusted) light(state, citeCall(call, "lit untrusted", "untrusted"));
  if (!call.legs.private || open.pending || readsNothingNew(state, call)) return;
  if (!call.lookup && !call.awaitsReaders) return recordRead(state, call);
  open.pending = true;
  state.pendingCalls++;
}

function applyCall(state: State, { call, admitted, retry, kept, spent, claims, digest }: CallChange): void {
  const released = claims === undefined ? undefined : findOpen(state, call.session, claims);
  if (released) released.call = { ...released.call, relay: retry ? undefined : "claimed" };
  state.hasReleased ||= call.relay === "released";
  if (spent) state.grants = state.grants.filter(({ request }) => request !== spent);
  const sameId = findOpen(state, call.session, call.id);
  if (retry && sameId) {
    // The session has moved on since the first try, so the call may have been labelled differently.
    if (admitted && !sameId.admitted && !sameId.digest && !digest) sameId.call = call;
    if (admitted) admit(state, sameId, call);
    return;
  }
  const open: OpenCall = { call, admitted: false, pending: false, size: digest ? 0 : sizeOf(call.args), digest };
  if (admitted) admit(state, open, call);
  // When two open calls share an id, no result is known to be either's, so both count as the worst.
  if (sameId) settle(state, sameId);
  if (sameId || !kept) settle(state, open);
  if (kept) addOpen(state, open);
  if (sameId) distrustSharedId(state, call);
}

function applyResult(state: State, result: ResultEvent, { facts, lights = [] }: ResultChange): void {
  const open = findOpen(state, result.session, result.call);
  if (open) {
    if (!open.admitted) admit(state, open, open.call);
    settle(state, open, facts);
    close(state, open);
  }
  // Settling has not covered a second result for a call, or a credential in the result of a call that was not pending.
  const call = open ? facts.secret && open.call : !facts.empty && findAnswered(state, result);
  if (call) recordRead(state, call, facts);
  for (const source of lights) light(state, source);
  if (facts.secret) state.secret ??= lights.at(-1);
  noteInWorkspace(state, facts.workspace);
}

function applyApproval(state: State, { request, grant, sessionGrant }: ApprovalChange): void {
  const replace = <T extends { request: string }>(grants: readonly T[], added: T | undefined): T[] =>
    [...grants.filter((known) => known.request !== request), ...(added ? [added] : [])].slice(-MAX_GRANTS);
  state.grants = replace(state.grants, grant);
  state.sessionGrants = replace(state.sessionGrants, sessionGrant);
}

function begin(state: State, event: Event): void {
  // A sub-agent whose parent is not on record is still a sub-agent.
  state.root = (event.type === "session" && event.parent) || event.session;
  if (event.type !== "session") return;
  state.vars = event.vars ?? {};
  state.context = resolveContext(event.context, event.vars);
  state.intent = event.intent;
}

/** The one function that changes state. Apply each step before deciding the next. */
export function apply(state: State, { event, change }: Pick<Step, "event" | "change">): void {
  if (state.root === undefined) begin(state, event);
  switch (change.type) {
    case "call":
      applyCall(state, change);
      break;
    case "result":
      applyResult(state, event as ResultEvent, change);
      break;
    case "prompt":
      for (const source of change.lights) light(state, source);
      state.hasVouchingPrompt ||= change.vouches;
      noteInWorkspace(state, change.workspaceNote);
      break;
    case "approval":
      applyApproval(state, change);
      break;
    case "policy":
      state.added = [...state.added, change.added];
  }
  for (const { use, key, note } of change.notes ?? []) {
    state.policies[key] = KINDS_BY_USE.get(use)?.apply?.(state.policies[key], note);
  }
}
