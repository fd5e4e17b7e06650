import type { Decision, Evidence } from "../decision.ts";
import type { Event, Facts } from "../events.ts";
import type { Call } from "../labels/call.ts";
import type { PolicyEntry } from "../policies/kinds.ts";
import type { Grant } from "./state.ts";

/**
 * What the engine needs of a call's result. `none`: nothing. `blank`: only to hear if `isPlainlyEmpty` holds.
 * `content`: all of it. `redact`: all of it, before the agent sees any.
 */
export type Watch = "none" | "blank" | "content" | "redact";

/** What one policy recorded. */
export interface PolicyNote {
  use: string;
  key: string;
  note: unknown;
}

/** How an event changes state. It is plain JSON, and applying it needs no policy file. */
export interface Change {
  /** A call: as it was labelled. */
  call?: Call;
  /** A call: it was let through. */
  admitted?: boolean;
  /** A call: it is a retry of an open one. */
  retry?: boolean;
  /** A call: it is kept until its result comes. */
  kept?: boolean;
  /** A result: what it showed. */
  facts?: Facts;
  /** Legs that light for good, each with its source. */
  lights?: Evidence[];
  notes?: PolicyNote[];
  granted?: Grant;
  /** The request whose approval is used up or withdrawn. */
  spent?: string;
  added?: PolicyEntry;
}

/** An event, judged. Nothing has happened until it is applied. */
export interface Step {
  event: Event;
  decision: Decision;
  change: Change;
  watch: Watch;
}
