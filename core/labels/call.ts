import type { Evidence } from "../decision.ts";
import type { Place } from "../events.ts";
import type { JsonObject } from "../json.ts";
import type { Leg, Legs } from "../legs.ts";
import type { Label } from "./label.ts";

/** A call with its label: what policies judge. It is plain JSON, since state holds the calls that await a result. */
export interface Call extends Place {
  id: string;
  session: string;
  tool: string;
  args: JsonObject;
  label: Label;
  /** `outbound` is off when every destination is trusted. */
  legs: Legs;
  /** Destinations found in a shell command. */
  reaches: string[] | undefined;
  /** It matched an `http:` route, so `url` is the tool's own address. `open`: a `*` there left the agent a choice. */
  route: "fixed" | "open" | undefined;
  /** Its channel saw it send to a place that its destinations do not show. */
  sendsElsewhere: boolean;
  /** It reads private data that is not for insiders: anything but what a repository's own readers may see. */
  readsSecret: boolean;
  /** All that it sends goes to those insiders, so only a secret can leak by it. */
  toInsiders: boolean;
  /** All that it sends goes to the session's own repository, a place that the harness chose. */
  staysHome: boolean;
  /** The temporary files that it writes afresh. */
  makes: string[] | undefined;
  /** No label applies, so it has all three legs. */
  unlisted: boolean;
  /** An empty result withdraws its `private` light. */
  lookup: boolean;
  /** Why it is denied before any policy is consulted. */
  fault: { cause: string; advice: string } | undefined;
  subAgent: boolean;
  /** It repeats a call that was let through, so policies have already recorded it. */
  counted: boolean;
  /** About how many characters `args` takes. */
  size: number;
  /** Stands in for `args` once they have been dropped to save memory. */
  digest: string | undefined;
}

export function evidenceOf(call: Call, note: string, leg?: Leg): Evidence {
  const evidence: Evidence = { call: call.id, tool: call.tool, note };
  if (leg) evidence.leg = leg;
  if (leg && call.unlisted) evidence.unlisted = true;
  if (call.file !== undefined) evidence.file = call.file;
  if (call.line !== undefined) evidence.line = call.line;
  return evidence;
}
