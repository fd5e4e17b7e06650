// Turns steps and state into records that can be stored, and back. Records of an older format are migrated as they are read.
import { apply } from "../engine/apply.ts";
import { addOpen, listOpen } from "../engine/open-calls.ts";
import { newState, type OpenCall, type State } from "../engine/state.ts";
import type { Change, Step } from "../engine/step.ts";
import { TrifenceError } from "../errors.ts";
import type { CallEvent, ResultEvent } from "../events.ts";
import { sizeOf } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { KINDS_BY_USE } from "../policies/kinds.ts";
import { migrateStateFrom1, migrateStepFrom1, useInKey, type StateV1, type StepV1 } from "./format-1.ts";
import { STORED_VERSION, type StoredState, type StoredStep } from "./records.ts";

/** Format 1 did not always say which format it was. */
function readVersion(record: object): 1 | typeof STORED_VERSION {
  const { version = 1 } = record as { version?: unknown };
  if (version === 1 || version === STORED_VERSION) return version;
  const message = `this session was stored in format ${JSON.stringify(version)} by a newer release, and this one reads up to format ${STORED_VERSION}`;
  throw new TrifenceError("ERR_TRIFENCE_STORED_FORMAT", message);
}

/** Serialise the record before the step is applied, since state takes over parts of a change. */
export function storeStep({ event, decision, change, inspections }: Step): StoredStep {
  const version = STORED_VERSION;
  if (change.type === "call") {
    const { id: _id, session: _session, tool: _tool, args: _args, file: _file, line: _line, ...call } = change.call;
    return { version, event: { ...(event as CallEvent), inspected: inspections }, change: { ...change, call } };
  }
  if (change.type !== "result") return { version, event, change };
  const { content: _content, headers: _headers, ...result } = event as ResultEvent;
  const { facts, ...rest } = change;
  const ruling = decision.verdict === "allow" ? undefined : { ...decision, content: undefined };
  return { version, event: { ...result, facts: { ...facts, ruling } }, change: rest };
}

/** A stored step of any released format, in the present one. Fields that the caller stored beside it are kept. */
export function migrateStep<T extends object>(stored: T): T & StoredStep {
  return readVersion(stored) === 1 ? { ...stored, ...migrateStepFrom1(stored as StepV1) } : (stored as T & StoredStep);
}

function restoreChange({ event, change }: StoredStep): Change {
  if (change.type === "result") return { ...change, facts: (event as ResultEvent).facts ?? { empty: false } };
  if (change.type !== "call") return change;
  const { id, session, tool, args, file, line } = event as CallEvent;
  return {
    ...change,
    call: { ...change.call, id, session, tool, args: change.call.argsDropped ? {} : args, file, line },
  };
}

export function applyStored(state: State, stored: object): void {
  const step = migrateStep(stored);
  apply(state, { event: step.event, change: restoreChange(step) });
}

/** What a snapshot keeps of a call. `digest` stands in for arguments that were taken out. */
export type CleanCall = (call: Call) => { call: Call; digest?: string };

/** A snapshot. It shares parts with `state`, so serialise it at once. `clean` takes credentials out of each call. */
export function storeState(state: State, clean: CleanCall = (call) => ({ call })): StoredState {
  const { openCalls: _calls, openSize: _size, pendingCalls: _pending, hasReleased: _released, ...kept } = state;
  const open = listOpen(state).map(({ call, admitted, pending, digest }) => ({
    admitted,
    pending,
    digest,
    ...clean(call),
  }));
  return { ...kept, version: STORED_VERSION, open, answered: state.answered.map((call) => clean(call).call) };
}

export function restoreState(stored: object): State {
  const current = readVersion(stored) === 1 ? migrateStateFrom1(stored as StateV1) : (stored as StoredState);
  const { version: _version, open, workspace, ...kept } = current;
  const state: State = { ...newState(), ...kept, workspace: workspace as State["workspace"] };
  state.policies = Object.fromEntries(
    Object.entries(kept.policies).map(([key, own]) => [key, KINDS_BY_USE.get(useInKey(key))?.restore?.(own) ?? own]),
  );
  for (const each of open) {
    state.pendingCalls += Number(each.pending);
    state.hasReleased ||= each.call.relay === "released";
    addOpen(state, { ...each, size: each.digest ? 0 : sizeOf(each.call.args) } satisfies OpenCall);
  }
  return state;
}
