import { pathsRead } from "../conditions/condition.ts";
import type { RuleObjection } from "../engine/ruling.ts";
import type { CallEvent } from "../events.ts";
import { isObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { compileCase, type Case } from "../labels/labels.ts";
import { LEGS, type Leg } from "../legs.ts";
import { getOrigin, isPrivateHost, parseDestinations, parseWebUrl } from "../net/index.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { deny, type ChannelAssessment } from "./assessment.ts";
import { refuseAmbiguousFields } from "./fields.ts";
import { findNamedOrigin } from "./origins.ts";

/** The tool that a request is when it matches no route. */
export const UNROUTED_TOOL = "http";

const UNROUTED = compileCase({ legs: ["untrusted", "outbound"], destinations: ["url"], empty: false });

/** Whether the request holds something that could change its label, and that the label cannot see. */
function hidesFromLabel({ args, facts }: CallEvent, cases: readonly Case[], file: PolicyFile): boolean {
  if (facts?.oversizedText) return true;
  const { body, fields } = isObject(args.http) ? args.http : {};
  const readsFields = cases.some(({ label }) => label.when || label.destinations?.some((name) => name !== "url"));
  if (body !== undefined && readsFields) return true;
  // The label may have been written for the field called `url`, and not for the request's URL.
  const field = isObject(fields) ? fields.url : undefined;
  if (field === undefined || field === args.url) return false;
  const testsUrl = cases.some(
    ({ label }) => label.when && pathsRead([label.when], "args").some(([name]) => name === "url"),
  );
  return testsUrl || !parseDestinations(field).every(file.labels.isTrusted);
}

/** When it is not certain which of its tool's cases a request is, it has the legs of them all. */
function findUncertainLegs(event: CallEvent, cases: readonly Case[], file: PolicyFile): readonly Leg[] {
  if (event.facts?.doubt === "route") return LEGS;
  const hasConditions = cases.some(({ label }) => label.when);
  // With no condition to tell cases apart, the first would be taken for a route that is on another.
  const isUncertain = hasConditions ? event.facts?.doubt === "params" : cases.length > 1;
  if (!isUncertain && !hidesFromLabel(event, cases, file)) return [];
  const fallback = event.tool === UNROUTED_TOOL ? UNROUTED.label.legs : LEGS;
  return [...cases.flatMap(({ label }) => label.legs), ...(cases.every(({ label }) => label.when) ? fallback : [])];
}

function classifyRoute(cases: readonly Case[]): Call["route"] {
  // A route's first character may be the `*` of any method.
  return cases.flatMap(({ label }) => label.http ?? []).some((route) => route.includes("*", 1)) ? "open" : "fixed";
}

/** Trying out a policy must not open the gateway's own network to the agent. */
function refuseAddress({ origin }: URL): RuleObjection {
  const advice = "To reach it, name its origin in the policy file: in a tool's `http` route, an upstream or `trusted`.";
  const cause = `${origin} is a loopback or private address that the policy does not name.`;
  return { ...deny("address", cause, undefined, advice), alwaysEnforced: true };
}

/** A request through `/http/` or `/api/`, or to a guarded route of the host Worker. */
export function assessRequest(event: CallEvent, file: PolicyFile): ChannelAssessment {
  const { tool, args, channel, facts = {} } = event;
  const cases = file.labels.tools.get(tool) ?? [];
  const legs = [...findUncertainLegs(event, cases, file)];
  const ambiguity = refuseAmbiguousFields(args, facts, file.reads.arguments(tool));
  if (channel !== "http") return { legs, refusal: ambiguity };

  // Trusted recipients in its fields do not make a request internal if it could be sent to any host.
  const goesAnywhere = facts.openHost && !parseDestinations(args.url).every(file.labels.isTrusted);
  if (goesAnywhere && cases.some(({ label }) => label.destinations?.includes("url") === false)) legs.push("outbound");

  const url = typeof args.url === "string" && !facts.urlIsField ? parseWebUrl(args.url) : undefined;
  const named = url && findNamedOrigin(file, getOrigin(url), facts);
  const isForbidden = url && event.facts && named !== "origin" && isPrivateHost(getOrigin(url).host);
  const refusal = isForbidden ? refuseAddress(url) : ambiguity;
  if (tool !== UNROUTED_TOOL) return { legs, refusal, route: classifyRoute(cases) };

  if (named || facts.credentials) legs.push("private");
  // A request that matches no route could be anything, so only its exact name relabels it, and no glob.
  return { legs, refusal, cases, fallback: UNROUTED };
}
