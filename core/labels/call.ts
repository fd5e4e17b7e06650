import type { Evidence, Place } from "../decision.ts";
import type { JsonObject } from "../json.ts";
import type { Leg, Legs } from "../legs.ts";
import type { Readers } from "../readers/readers.ts";
import type { Label } from "./label.ts";

/** A call with what its label makes of it: what policies judge. It is plain JSON, since state holds open calls. */
export interface Call extends Readonly<Place>, CallReads, CallSends {
  readonly id: string;
  readonly session: string;
  readonly tool: string;
  readonly args: JsonObject;
  /** `args` is empty because the arguments were too large to keep, or held a credential. */
  readonly argsDropped?: boolean;
  readonly subAgent: boolean;
  readonly label: Label;
  /** No label applies, so it has all three legs. */
  readonly unlisted: boolean;
  /** `outbound` is off when every destination is trusted. */
  readonly legs: Legs;
  /** The program and sub-command, file or host that it is about. */
  readonly subject?: string;
  /** `released`: the model channel gave it to the agent. `claimed`: it then passed another channel or a hook too. */
  readonly relay?: "released" | "claimed";
  /** What the workspace will remember if the call runs. */
  readonly workspaceNote?: unknown;
}

/** The private data that a call reads. */
interface CallReads {
  /** An empty result withdraws its `private` light. */
  readonly lookup: boolean;
  /** Who may read that data, as far as is known before the result. */
  readonly readers?: Readers;
  /** Its label's `readers` will be worked out from the result. `declared`: the user wrote that label, not a preset. */
  readonly awaitsReaders?: "declared" | "preset";
  /** It reads a place where credentials are kept. */
  readonly secret?: boolean;
}

/** Where a call sends, besides the `destinations` that its label names. */
interface CallSends {
  /** Destinations that the workspace found, as in a shell command. */
  readonly reaches?: readonly string[];
  /** All that it sends there is plain GETs. */
  readonly onlyReadsPages?: boolean;
  /** The groups that it reaches. */
  readonly audience?: readonly string[];
  /** The only links in it that count, where the workspace knows that no other can load anything. */
  readonly links?: readonly string[];
  /** Arguments that the workspace has checked against the session's context, so that nobody need vouch for them. */
  readonly checkedArguments?: readonly string[];
  /** It matched an `http:` route, so `url` is the tool's own address. `open`: a `*` there left the agent a choice. */
  readonly route?: "fixed" | "open";
  /** It sends a text that was too long to be put in `args`. */
  readonly oversizedText?: boolean;
  /** It also sends to a place that its destinations and audience do not show. */
  readonly sendsElsewhere: boolean;
}

export function citeCall(call: Call, note: string, leg?: Leg): Evidence {
  const evidence: Evidence = { call: call.id, tool: call.tool, note };
  if (call.subject !== undefined) evidence.subject = call.subject;
  if (leg) evidence.leg = leg;
  if (leg && call.unlisted) evidence.unlisted = true;
  if (call.file !== undefined) evidence.file = call.file;
  if (call.line !== undefined) evidence.line = call.line;
  return evidence;
}
