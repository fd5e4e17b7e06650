import type { Evidence } from "../decision.ts";
import type { JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import type { PolicyEntry } from "../policies/kinds.ts";
import type { Restriction } from "../readers/restrictions.ts";
import type { SessionContext } from "../workspace/context.ts";
import type { WorkspaceMemory } from "../workspace/memory.ts";

/** A call that has no result yet. */
export interface OpenCall {
  call: Call;
  /** It was let through. */
  admitted: boolean;
  /** Its result will decide what it read: maybe nothing, or data with readers. Until then it counts as the worst. */
  pending: boolean;
  /** About how many characters its arguments take. */
  size: number;
  /** Stands in for the arguments once they have been dropped, so that a retry is still recognised. */
  digest?: string;
}

/** An approval of one request, not yet used. */
export interface Grant {
  /** The digest of the session and the request. */
  request: string;
  rules: readonly string[];
}

/** An approval of some destinations of one tool, for the rest of one session. */
export interface SessionGrant extends Grant {
  session: string;
  tool: string;
  outside: readonly string[];
}

/** All that the engine knows of a session and its sub-agents. Every part is capped. Only `apply` changes it. */
export interface State {
  /** The session of the first event. Any other session is a sub-agent. */
  root: string | undefined;
  vars: JsonObject;
  context: SessionContext;
  intent: string | undefined;
  untrusted: Evidence | undefined;
  /** The private data that has been read for certain. Pending calls add to it until their results come. */
  restrictions: readonly Restriction[];
  /** The first step that read a credential. */
  secret: Evidence | undefined;
  /** The user has written a prompt. */
  hasVouchingPrompt: boolean;
  /** A shell or an unlisted tool has run, so the model may have got hold of the session's token. */
  ranOpaqueTool: boolean;
  /** The open calls by session and id, oldest first. */
  open: Map<string, OpenCall[]>;
  /** Totals over `open`. */
  openCalls: number;
  openSize: number;
  pendingCalls: number;
  /** The model channel has released some call. Until it has, no call need be looked for among the open ones. */
  hasReleased: boolean;
  /** The latest calls that have had a result, oldest first, in case one has a second. */
  answered: Call[];
  /** A refused call was dropped from `open`, so a result for an unknown call may be its. */
  forgotRefused: boolean;
  grants: readonly Grant[];
  sessionGrants: readonly SessionGrant[];
  workspace: WorkspaceMemory | undefined;
  /** Policies that were added to this session. */
  added: readonly PolicyEntry[];
  /** Each policy's own state, by its key. */
  policies: JsonObject;
}

export function newState(): State {
  return {
    root: undefined,
    vars: {},
    context: {},
    intent: undefined,
    untrusted: undefined,
    restrictions: [],
    secret: undefined,
    hasVouchingPrompt: false,
    ranOpaqueTool: false,
    open: new Map(),
    openCalls: 0,
    openSize: 0,
    pendingCalls: 0,
    hasReleased: false,
    answered: [],
    forgotRefused: false,
    grants: [],
    sessionGrants: [],
    workspace: undefined,
    added: [],
    policies: {},
  };
}
