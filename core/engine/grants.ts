import { digestOf } from "../digest.ts";
import type { ApprovalEvent, CallEvent } from "../events.ts";
import type { Call } from "../labels/call.ts";
import { parseWebUrl } from "../net/index.ts";
import type { RuleObjection } from "./ruling.ts";
import type { Session } from "./session.ts";
import type { State } from "./state.ts";
import type { ApprovalChange } from "./step.ts";
import { findOutside } from "./triage.ts";

/** What an approval is bound to. `args` are as they will be sent. */
export function requestDigest(request: Pick<CallEvent, "session" | "tool" | "args" | "envelope">): string {
  return digestOf([request.session, request.tool, request.args, request.envelope ?? null]);
}

export function approvalChange(approval: ApprovalEvent): ApprovalChange {
  const { approve, scope, session, tool, rules, outside = [], request = requestDigest(approval) } = approval;
  const isForSession = approve && scope === "session" && outside.length > 0;
  return {
    type: "approval",
    request,
    grant: approve ? { request, rules } : undefined,
    sessionGrant: isForSession ? { request, rules, session, tool, outside } : undefined,
  };
}

/** Takes out the questions that a person has answered for the whole session: those about the same destinations. */
export function liftForSession(raised: RuleObjection[], call: Call, state: State, session: Session): RuleObjection[] {
  const grants = state.sessionGrants.filter((grant) => grant.session === call.session && grant.tool === call.tool);
  if (grants.length === 0 || session.secret || call.secret) return raised;
  const { outside, outsideComplete } = findOutside(call, session);
  if (!outsideComplete || outside.length === 0) return raised;
  // A coding agent reads many pages of one site, and its user answers for the site.
  const toPlace = (destination: string): string =>
    (call.onlyReadsPages && parseWebUrl(destination)?.origin) || destination;
  const isApproved = (rule: string): boolean =>
    outside.every(({ destination }) =>
      grants.some((grant) => grant.rules.includes(rule) && grant.outside.map(toPlace).includes(toPlace(destination))),
    );
  return raised.filter(
    ({ rule, objection }) => !(objection.verdict === "ask" && objection.onlyDestinations && isApproved(rule)),
  );
}

/** The digest of this request, if an approval of it answers every rule in `asking`. */
export function findGrant(request: CallEvent, asking: readonly RuleObjection[], { grants }: State): string | undefined {
  if (grants.length === 0) return undefined;
  const digest = requestDigest(request);
  const grant = grants.find((granted) => granted.request === digest);
  return grant && asking.every(({ rule }) => grant.rules.includes(rule)) ? digest : undefined;
}
