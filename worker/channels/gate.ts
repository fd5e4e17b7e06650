import type { CallEvent, Decision, JsonObject, PolicyFile, ResultEvent, Watch } from "../../core/index.ts";

/** An agent's request, with the session token taken off. It is no `Request`, since the runtime is slow to copy one. */
export interface Incoming {
  method: string;
  url: string;
  /** By lower-case name. */
  headers: ReadonlyMap<string, string>;
  hasBody: boolean;
  /** Reads the body, once. Throws a `Problem` if it is too long. */
  bytes(): Promise<Uint8Array>;
}

/** A request, as a channel hands it to the session. */
export interface ChannelCall extends Pick<CallEvent, "tool" | "args" | "legs"> {
  channel: string;
  /** Whatever else will be sent, such as headers and raw bytes. Read only when a person is asked. */
  envelope?: () => (string | Uint8Array)[];
  /** The agent's request body, kept with an approval so that the call can be resumed. */
  body?: Uint8Array;
}

export type Outcome = Pick<ResultEvent, "content" | "error" | "status">;

/** The call may go out, and its legs are already durable. */
export interface Admitted {
  admitted: true;
  /** Set when a policy masked the arguments: send these instead. */
  masked?: JsonObject;
  /** How much of the result the session needs. */
  watch: Watch;
  /** Await it before the agent sees the result's end. It costs nothing when the result cannot change state. */
  report(outcome: Outcome): Promise<Decision>;
}

/** Nothing may go out. `problem` holds the decision's fields, and `approval` and `approval_status` if a person was asked. */
export interface Refused {
  admitted: false;
  problem: JsonObject & { verdict: "ask" | "deny"; rule: string; reason: string };
}

/** One agent's session for the length of one request: all that a channel knows of tokens, state and approvals. */
export interface Gate {
  session: string;
  file: PolicyFile;
  /** The Worker's bindings and secrets. */
  env: JsonObject;
  waitUntil(work: Promise<unknown>): void;
  /** Fills each `${NAME}` from the Worker's secrets. Throws a `Problem` if one is not set. */
  expand(template: string): string;
  /** Throws a `Problem` if the session is revoked or expired. For a request that goes out without being a call. */
  confirmAlive(): Promise<void>;
  /** Throws a `Problem` if the session is revoked or expired, or its state cannot be written. */
  admit(call: ChannelCall): Promise<Admitted | Refused>;
  /** Lights `untrusted` for text that reaches the agent with no call, such as an MCP server's tool list. */
  lightUntrusted(source: string): Promise<void>;
  /** Asks a person to add one entry of `policies` to the session. Gives nothing once it is in force. */
  propose(policy: JsonObject): Promise<Refused | undefined>;
  /** Durable compare-and-swap: gives the value that was there, and stores `next` only if that was `expected`. */
  swap(key: string, expected: string | undefined, next: string | undefined): Promise<string | undefined>;
}

/** One way out. */
export type Channel = (request: Incoming, gate: Gate, target: string) => Promise<Response>;
