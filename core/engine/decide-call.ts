import { checkMasks } from "../channels/index.ts";
import { runsRepeatedly } from "../channels/model.ts";
import { ALLOW, isRefused, isStricter, type Decision } from "../decision.ts";
import type { CallEvent, RecordedDecision } from "../events.ts";
import type { JsonObject } from "../json.ts";
import { citeCall, type Call } from "../labels/call.ts";
import { classify } from "../labels/classify.ts";
import { findLookAlike } from "../labels/look-alikes.ts";
import { unionOfLegs } from "../legs.ts";
import type { ActivePolicy } from "../policies/compile.ts";
import type { Policy } from "../policies/policy.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import type { PolicyReads } from "../policy-file/reads.ts";
import { NOBODY } from "../readers/readers.ts";
import { findGrant, liftForSession } from "./grants.ts";
import { collectNotes } from "./notes.ts";
import { findRepeated } from "./open-calls.ts";
import { findReleased, isCoveredBy, isFromModel, isKnownTo } from "./released.ts";
import { failure, strictest, type RuleObjection } from "./ruling.ts";
import { Session, findPolicies } from "./session.ts";
import type { State } from "./state.ts";
import type { Step } from "./step.ts";
import { decideOn } from "./triage.ts";
import { findMissing, planWatch } from "./watch.ts";

interface Judgement {
  raised: RuleObjection[];
  /** As they would be sent. */
  args: JsonObject;
}

/** A condition that reads `amount` does not see `Amount`, though many servers take one for the other. */
function refuseLookAlike({ tool, args }: Call, reads: PolicyReads): RuleObjection | undefined {
  const alike = findLookAlike(args, reads.arguments(tool).tested);
  if (!alike) return undefined;
  const name = alike.path.join(".");
  const cause = `A server could read the argument ${JSON.stringify(alike.key.slice(0, 80))} as "${name}", which the policy checks.`;
  const advice = `If they are different arguments, read both in the condition that reads "${name}".`;
  return {
    rule: "arguments",
    objection: { verdict: "deny", cause, next: `Spell it "${name}".`, advice, evidence: [] },
  };
}

/**
 * Every policy judges the call as the agent made it. Masks then add up, each on the text that the last one left.
 * `isCovered`: the policies that have counted the call have also passed all that it does.
 */
function judge(
  policies: readonly ActivePolicy[],
  call: Call,
  state: State,
  session: Session,
  isCounted: (policy: Policy) => boolean,
  isCovered = false,
): Judgement {
  const raised: RuleObjection[] = [];
  let args = call.args;
  for (const { name, key, policy } of policies) {
    try {
      const counted = isCounted(policy);
      const objection = policy.judge(call, state.policies[key], session, counted);
      if (!objection || (isCovered && counted && objection.verdict !== "modify")) continue;
      raised.push({ rule: name, objection });
      if (!objection.args) continue;
      const onMasked =
        args === call.args ? objection : policy.judge({ ...call, args }, state.policies[key], session, counted);
      args = onMasked?.args ?? args;
    } catch (error) {
      raised.push(failure(name, error));
    }
  }
  return { raised, args };
}

/** Combines the objections, less those that an approval lifts. `spent` is the request whose approval is used up. */
function rule(
  { raised, args }: Judgement,
  call: Call,
  event: CallEvent,
  state: State,
  session: Session,
): { decision: Decision; spent?: string } {
  if (raised.length === 0) return { decision: ALLOW };
  const unsendable = args === call.args ? undefined : checkMasks(event, args);
  const all = unsendable ? [...raised, unsendable] : raised;
  const asking = strictest(all).filter(({ objection }) => objection.verdict === "ask");
  const standing = asking.length > 0 ? liftForSession(all, call, state, session) : all;
  const unanswered = asking.filter((one) => standing.includes(one));
  const spent = asking.length > 0 ? findGrant({ ...event, args }, unanswered, state) : undefined;
  const decision = decideOn(spent ? standing.filter((one) => !asking.includes(one)) : standing, call, session);
  if (args !== call.args && (decision.verdict === "ask" || decision.verdict === "modify")) decision.args = args;
  return { decision, spent };
}

/** Under the policy that made it, a record stands. Under any other, it can only make the outcome stricter. */
function withRecord(recorded: RecordedDecision, decision: Decision, call: Call, file: PolicyFile): [Decision, Call] {
  const stands = recorded.policy === file.digest;
  const legs = stands ? recorded.legs : unionOfLegs(call.legs, recorded.legs);
  const readers = legs.private ? (call.legs.private ? call.readers : NOBODY) : undefined;
  const wins = stands || isStricter(recorded.decision.verdict, decision.verdict);
  return [wins ? recorded.decision : decision, { ...call, legs, readers }];
}

/** Beside private data, a provider's tool that reads pages is judged as if it had read one: it can obey it at once. */
function viewForCall(file: PolicyFile, state: State, event: CallEvent, call: Call, session: Session): Session {
  if (!runsRepeatedly(event.facts?.model) || !call.legs.untrusted || session.untrusted || !session.private) {
    return session;
  }
  const untrusted = citeCall(call, "could read a page and obey it within one request", "untrusted");
  return new Session(file, { ...state, untrusted }, event.session);
}

export function decideCall(file: PolicyFile, state: State, event: CallEvent): Step {
  const { policies, reads } = findPolicies(file, state);
  const before = new Session(file, state, event.session);
  const classified = classify(file, event, before);
  let { call } = classified;
  const session = viewForCall(file, state, event, call, before);
  const repeated = findRepeated(state, call);
  const released = isFromModel(event) ? undefined : findReleased(state, call);
  const earlier = released ?? repeated;
  const isCounted = (policy: Policy): boolean => earlier?.admitted === true && isKnownTo(policy, earlier, call);
  if (isFromModel(event) && !event.facts) call = { ...call, relay: "released" };

  const refusal = classified.refusal ?? refuseLookAlike(call, reads);
  const judgement = refusal
    ? { raised: [refusal], args: call.args }
    : judge(policies.enforced, call, state, session, isCounted, released && isCoveredBy(released, call));
  const ruled = rule(judgement, call, event, state, session);
  let { decision } = ruled;
  const observed = decideOn(judge(policies.observing, call, state, session, isCounted).raised, call, session);
  if (event.recorded) [decision, call] = withRecord(event.recorded, decision, call, file);

  const admitted = !isRefused(decision) || (event.observed === true && !refusal?.alwaysEnforced);
  const { watch: needed, inspections } = planWatch(call, policies, file.labels, state);
  const watch = event.watched && needed !== "redact" ? "content" : needed;
  // The other channels never retry under one id, and report a result only when it is watched.
  const kept = !event.channel || (admitted && (watch !== "none" || isFromModel(event)));
  const claims = admitted ? released?.call.id : undefined;
  const notes = collectNotes(admitted ? policies.recording : [], state, (policy, own) =>
    isCounted(policy) ? undefined : policy.recordCall?.(call, own, session),
  );
  return {
    event,
    decision,
    change: { type: "call", call, admitted, retry: repeated !== undefined, kept, notes, spent: ruled.spent, claims },
    watch: admitted ? watch : "none",
    observed: observed.verdict === "allow" ? undefined : observed,
    inspections: admitted ? inspections : undefined,
    missing: event.inspected && findMissing(inspections, event.inspected),
  };
}
