import type * as z from "zod/mini";
import type { Evidence, Objection } from "../decision.ts";
import type { PromptEvent, ResultEvent } from "../events.ts";
import type { JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import type { Labels } from "../labels/labels.ts";

/** What a policy may read of the session tree, as it stood before the event. */
export interface SessionView {
  vars: JsonObject;
  intent: string | undefined;
  /** The step that lit each leg, if it is lit. */
  untrusted: Evidence | undefined;
  private: Evidence | undefined;
  /** The file's risk scores, by policy name. */
  scores(): Record<string, number>;
  /** Whether the file's `provenance` policy finds all that this call uses vouched for. */
  vouchesFor(call: Call): boolean;
}

/**
 * One entry of `policies`, compiled. `State` is its own, plain JSON and capped, and `undefined` until its first record.
 * No method changes anything: each `record…` gives a `Note` of what happened, which its kind's `apply` folds in.
 */
export interface Policy<State = unknown, Note = unknown, Found = unknown> {
  judge(call: Call, state: State | undefined, session: SessionView): Objection | undefined;
  /** The call was let through, or a result showed that it ran anyway. A retry is not recorded again. */
  recordCall?(call: Call, state: State | undefined, session: SessionView): Note | undefined;
  /** A call ran, but which one is no longer known. Assume the worst. */
  recordUnknown?(source: Evidence, state: State | undefined): Note | undefined;
  /** A prompt is the user's unless it is `untrusted` or a sub-agent's. */
  recordPrompt?(prompt: PromptEvent, source: Evidence, isUsers: boolean): Note | undefined;
  /** Whether it needs the content of this call's result. */
  watches?(call: Call): boolean;
  /** Takes what it needs from a watched result. This is stored, so it must not hold the content. */
  inspect?(result: ResultEvent, call: Call): Found | undefined;
  recordResult?(found: Found, call: Call, state: State | undefined, session: SessionView): Note | undefined;
  /** Whether this call's result must pass `judgeResult` before the agent sees it. */
  masksResult?(call: Call): boolean;
  judgeResult?(result: ResultEvent): Objection | undefined;
  vouchesFor?(call: Call, state: State | undefined, session: SessionView): boolean;
  score?(state: State | undefined, vars: JsonObject): number;
}

/** What `use` names. A new kind is one file and one line in `kinds.ts`. */
export interface PolicyKind<Config = unknown, State = unknown, Note = unknown, Found = unknown> {
  use: string;
  summary: string;
  schema: z.ZodMiniType<Config>;
  compile(config: Config, labels: Labels): Policy<State, Note, Found>;
  /** May change `state` in place. It needs no configuration, so a stored log replays under any policy file. */
  apply?(state: State | undefined, note: Note): State;
}

/** Lets the compiler infer a kind's types from its schema and methods. */
export function defineKind<Config, State = undefined, Note = undefined, Found = undefined>(
  kind: PolicyKind<Config, State, Note, Found>,
): PolicyKind<Config, State, Note, Found> {
  return kind;
}
