import type { Evidence } from "../decision.ts";
import type { JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import type { PolicyEntry } from "../policies/kinds.ts";

/** A call that has no result yet. */
export interface OpenCall {
  call: Call;
  /** It was let through. */
  admitted: boolean;
  /** It is keeping `private` lit, and an empty result would end that. */
  provisional: boolean;
}

/** An approval that has not been used. */
export interface Grant {
  /** The digest of the session and the request. */
  request: string;
  rules: readonly string[];
}

/** All that the engine knows of a session and its sub-agents. Only `apply` changes it. */
export interface State {
  /** The session of the first event. Any other session is a sub-agent. */
  root: string | undefined;
  vars: JsonObject;
  intent: string | undefined;
  untrusted: Evidence | undefined;
  /** Set once `private` is lit for good. Until then it is lit while `provisional` is over 0. */
  private: Evidence | undefined;
  provisional: number;
  /** The newest open call. Most results answer it, and so cost no hashing. */
  latest: OpenCall | undefined;
  /** The other open calls by id, oldest first. */
  open: Map<string, OpenCall[]>;
  openCalls: number;
  openSize: number;
  /** The latest calls that have had a result, in a ring, in case one has another. */
  closed: Call[];
  nextClosed: number;
  /** A refused call was dropped from `open`, so a result for an unknown call may be its. */
  forgotRefused: boolean;
  grants: Grant[];
  /** The latest temporary files that the session wrote, which hold nothing that it had not already read. */
  made: readonly string[];
  /** Policies that were added to this session. */
  added: readonly PolicyEntry[];
  /** Each policy's own state, by its key. */
  policies: JsonObject;
}

export function newState(): State {
  return {
    root: undefined,
    vars: {},
    intent: undefined,
    untrusted: undefined,
    private: undefined,
    provisional: 0,
    latest: undefined,
    open: new Map(),
    openCalls: 0,
    openSize: 0,
    closed: [],
    nextClosed: 0,
    forgotRefused: false,
    grants: [],
    made: [],
    added: [],
    policies: {},
  };
}
