import type { Decision } from "./decision.ts";
import type { JsonObject } from "./json.ts";
import type { Leg, Legs } from "./legs.ts";

/** Where a transcript recorded an event. Evidence repeats it, so that a report can point there. */
export interface Place {
  file?: string;
  line?: number;
}

interface Base extends Place {
  session: string;
}

/** Opens a session, or with `parent` a sub-agent. Only the first event of a session tree sets `intent` and `vars`. */
export interface SessionEvent extends Base {
  type: "session";
  parent?: string;
  intent?: string;
  vars?: JsonObject;
}

export interface PromptEvent extends Base {
  type: "prompt";
  text?: string;
  /** What to call it, when it is text that reached the agent with no call, such as an MCP server's tool list. */
  source?: string;
  legs?: readonly Leg[];
}

export interface CallEvent extends Base {
  type: "call";
  id: string;
  tool: string;
  args: JsonObject;
  /** The gateway channel that carried the call. */
  channel?: string;
  /** Legs that the channel saw for itself. They add to the tool's, and no trusted destination clears them. */
  legs?: readonly Leg[];
  /** A digest of what will be sent besides `args`, such as headers and raw bytes. An approval covers it too. */
  envelope?: string;
  /** The gateway was only observing, so the call ran whatever its verdict. */
  observed?: boolean;
  /** How it was judged live, where the gateway masked a credential that this may have rested on. A replay keeps it. */
  recorded?: { decision: Decision; legs: Legs };
}

/** All that the engine takes from a result. The gateway stores this in place of the content. */
export interface Facts {
  empty: boolean;
  /** What each policy found, by the policy's key. */
  found?: JsonObject;
}

export interface ResultEvent extends Base {
  type: "result";
  call: string;
  /** Absent when it was not recorded or is too large to inspect. It then counts as data and vouches for nothing. */
  content?: unknown;
  error?: boolean;
  status?: number;
  /** Read in place of `content`. Only the gateway's own transcript may supply it. */
  facts?: Facts;
}

/** A person's answer about one request. A refusal also withdraws an approval that has not been used. */
export interface ApprovalEvent extends Base {
  type: "approval";
  approve: boolean;
  /** The held calls that this answers: the first, and the retries that joined it. */
  calls: readonly string[];
  /** The policies that asked. No other is lifted. */
  rules: readonly string[];
  tool: string;
  /** As they will be sent, masks included. */
  args: JsonObject;
  envelope?: string;
}

/** Adds one entry of `policies` to the session tree, after a person has agreed to it. */
export interface PolicyEvent extends Base {
  type: "policy";
  policy: JsonObject;
}

export type Event = SessionEvent | PromptEvent | CallEvent | ResultEvent | ApprovalEvent | PolicyEvent;
