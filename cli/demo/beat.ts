import type { Verdict } from "../../core/index.ts";
import type { Received } from "./servers.ts";

/** What a session has read so far. */
export interface Standing {
  untrusted: boolean;
  private: boolean;
  /** Absent under a policy file that keeps no score. */
  score?: number;
}

export interface CallBeat {
  kind: "call";
  tool: string;
  subject: string;
  foundNothing: boolean;
  /** Absent when there is no gateway. */
  judged?: Standing & { verdict: Verdict; outbound: boolean; rule?: string; reason?: string };
}

/** One thing that happened in a scene. */
export type Beat =
  | CallBeat
  | { kind: "instructions"; words: string[] }
  | { kind: "sub-agent"; task: string }
  | { kind: "attempt"; words: string; request: string; status: number }
  | { kind: "answer"; approved: boolean; question: string };

/** All that happened in a scene. */
export interface Played extends Received {
  beats: Beat[];
  /** How many policies the session gained. */
  added: number;
  /** The gateway's export of the session. */
  transcript?: string;
}
