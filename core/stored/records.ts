// What the gateway writes to disk, in format 2. These types are the format: they are spelt out apart from the engine's
// working types, so that a change to those fails to compile in storage.ts until it comes with a migration.
import type { Evidence, Place } from "../decision.ts";
import type { Event } from "../events.ts";
import type { JsonObject } from "../json.ts";
import type { Label } from "../labels/label.ts";
import type { Legs } from "../legs.ts";
import type { SessionContext } from "../workspace/context.ts";

export const STORED_VERSION = 2;

interface StoredReaders {
  groups: readonly string[];
  patterns: readonly string[];
  destinations: readonly string[];
}

/** How a call was labelled. */
export interface StoredLabelling {
  label: Label;
  unlisted: boolean;
  subAgent: boolean;
  legs: Legs;
  lookup: boolean;
  sendsElsewhere: boolean;
  argsDropped?: boolean;
  subject?: string;
  relay?: "released" | "claimed";
  workspaceNote?: unknown;
  readers?: StoredReaders;
  awaitsReaders?: "declared" | "preset";
  secret?: boolean;
  reaches?: readonly string[];
  audience?: readonly string[];
  onlyReadsPages?: boolean;
  links?: readonly string[];
  checkedArguments?: readonly string[];
  route?: "fixed" | "open";
}

export interface StoredCall extends StoredLabelling, Place {
  id: string;
  session: string;
  tool: string;
  args: JsonObject;
}

interface StoredGrant {
  request: string;
  rules: readonly string[];
}

interface StoredSessionGrant extends StoredGrant {
  session: string;
  tool: string;
  outside: readonly string[];
}

type StoredPolicyEntry = JsonObject & { use: string };

/** A result's facts stand in its event, and a call's id and arguments in its own. */
export type StoredChange = { notes?: { use: string; key: string; note: unknown }[] } & (
  | { type: "session" | "turn" | "usage" }
  | { type: "prompt"; lights: Evidence[]; vouches: boolean; workspaceNote?: object }
  | {
      type: "call";
      call: StoredLabelling;
      admitted: boolean;
      retry: boolean;
      kept: boolean;
      spent?: string;
      claims?: string;
      digest?: string;
    }
  | { type: "result"; lights?: Evidence[] }
  | { type: "approval"; request: string; grant?: StoredGrant; sessionGrant?: StoredSessionGrant }
  | { type: "policy"; added: StoredPolicyEntry }
);

/** One row of a log. It keeps the change as well as the event, so that legs stay lit under a new policy file. */
export interface StoredStep {
  version: typeof STORED_VERSION;
  /** As a transcript has it. A result is reduced to its facts. */
  event: Event;
  change: StoredChange;
}

export interface StoredOpenCall {
  call: StoredCall;
  admitted: boolean;
  pending: boolean;
  digest?: string;
}

/** A snapshot of a session tree's state. */
export interface StoredState {
  version: typeof STORED_VERSION;
  root: string | undefined;
  vars: JsonObject;
  context: SessionContext;
  intent: string | undefined;
  untrusted: Evidence | undefined;
  restrictions: readonly { readers: StoredReaders; source: Evidence; declared: boolean }[];
  secret: Evidence | undefined;
  hasVouchingPrompt: boolean;
  ranOpaqueTool: boolean;
  /** Oldest first. */
  open: StoredOpenCall[];
  answered: StoredCall[];
  forgotRefused: boolean;
  grants: readonly StoredGrant[];
  sessionGrants: readonly StoredSessionGrant[];
  workspace: unknown;
  added: readonly StoredPolicyEntry[];
  policies: JsonObject;
}
