import type { Decision, Event, Evidence, JsonObject, Legs, Ruling } from "../../../core/index.ts";
import type { ApprovalState } from "./approvals.ts";

export interface LitLegs {
  untrusted: Evidence | null;
  private: Evidence | null;
}

/** A session tree's calls, by verdict. A held call and its retries count once, and move to `approved` if they are. */
export interface VerdictCounts {
  allow: number;
  modify: number;
  ask: number;
  deny: number;
  approved: number;
}

export interface SessionSummary {
  id: string;
  name: string | null;
  /** The start of its first prompt. */
  prompt: string | null;
  status: "active" | "expired" | "revoked";
  opened: string;
  ends: string;
  intent: string | null;
  vars: JsonObject;
  legs: LitLegs;
  scores: Record<string, number>;
  added_policies: readonly JsonObject[];
  events: number;
  pending: number;
  /** What was enforced. A call that ran only because of observe mode counts under `allow`. */
  verdicts: VerdictCounts;
  /** What observe mode, or a policy with `observe: true`, would have done. */
  observed: Pick<VerdictCounts, "modify" | "ask" | "deny">;
}

/** `GET /v1/sessions`, newest first. Filters: `verdict=deny|ask` (enforced or observed), `name=`, and `q=` to search. */
export interface SessionsPage {
  sessions: SessionSummary[];
  next: number | null;
}

export interface TimelineEntry {
  position: number;
  time: string;
  event: Event;
  /** A call's own legs. */
  legs?: Legs;
  subject?: string;
  /** A refusal has its `outside`, `severity`, `advice` and `allow`. */
  decision: Decision;
  /** False in observe mode: nothing was refused or masked, whatever `decision` says. */
  enforced: boolean;
  /** What the policies that have `observe: true` would have said. */
  observed?: Ruling;
  /** For a refusal: the legs that were lit when it was made, as that session or sub-agent saw them. */
  lit?: LitLegs;
  /** The approval that this call was held for, or used. */
  approval?: ApprovalState;
}

/** `GET /v1/sessions/:id`. */
export interface SessionPage extends SessionSummary {
  timeline: TimelineEntry[];
  next: number | null;
}
