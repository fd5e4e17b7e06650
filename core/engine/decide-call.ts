import { ALLOW, isRefused, type Decision } from "../decision.ts";
import { digestOf } from "../digest.ts";
import type { CallEvent } from "../events.ts";
import type { JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { classify } from "../labels/classify.ts";
import type { Active, InForce } from "../policies/compile.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { findRepeated } from "./open-calls.ts";
import { combine, failure, type Raised } from "./rulings.ts";
import { Session, policiesOf } from "./session.ts";
import type { State } from "./state.ts";
import type { Change, PolicyNote, Step, Watch } from "./step.ts";

/** What an approval is bound to. `args` are as they will be sent. */
export function requestDigest(request: Pick<CallEvent, "session" | "tool" | "args" | "envelope">): string {
  return digestOf([request.session, request.tool, request.args, request.envelope ?? null]);
}

/** What each policy records of a call that runs. */
export function recordCall({ recording }: InForce, call: Call, state: State, session: Session): Change["notes"] {
  let notes: PolicyNote[] | undefined;
  for (const { use, key, policy } of recording) {
    const note = policy.recordCall?.(call, state.policies[key], session);
    if (note !== undefined) (notes ??= []).push({ use, key, note });
  }
  return notes;
}

function watchOf({ masking, watching }: InForce, call: Call): Watch {
  for (const { policy } of masking) if (policy.masksResult?.(call)) return "redact";
  for (const { policy } of watching) if (policy.watches?.(call)) return "content";
  if (!call.legs.private || !call.lookup) return "none";
  return call.label.empty ? "content" : "blank";
}

interface Objections {
  raised: Raised[];
  /** As they would be sent. */
  args: JsonObject;
}

/** Every policy judges the call as the agent made it. Masks then add up, each on the text that the last one left. */
function judge(policies: readonly Active[], call: Call, state: State, session: Session): Objections | undefined {
  let raised: Raised[] | undefined;
  let args = call.args;
  if (call.fault)
    return { raised: [{ rule: "label", objection: { verdict: "deny", ...call.fault, evidence: [] } }], args };
  for (const { name, key, policy } of policies) {
    try {
      const objection = policy.judge(call, state.policies[key], session);
      if (!objection) continue;
      (raised ??= []).push({ rule: name, objection });
      if (!objection.args) continue;
      args =
        args === call.args
          ? objection.args
          : (policy.judge({ ...call, args }, state.policies[key], session)?.args ?? args);
    } catch (error) {
      (raised ??= []).push(failure(name, error));
    }
  }
  return raised && { raised, args };
}

interface Ruled {
  decision: Decision;
  /** The request whose approval this uses up. */
  spent: string | undefined;
}

const UNOPPOSED: Ruled = { decision: ALLOW, spent: undefined };

/** Combines the objections, less those that an approval lifts. */
function rule({ raised, args }: Objections, call: Call, event: CallEvent, { grants }: State): Ruled {
  let decision = combine(raised, call);
  let spent: string | undefined;
  if (decision.verdict === "ask" && grants.length > 0) {
    const request = requestDigest({ ...event, args });
    const grant = grants.find((granted) => granted.request === request);
    if (grant && decision.rules.every((name) => grant.rules.includes(name))) {
      const unlifted = raised.filter(({ objection }) => objection.verdict !== "ask");
      decision = combine(unlifted, call);
      spent = request;
    }
  }
  if (args !== call.args && (decision.verdict === "ask" || decision.verdict === "modify")) decision.args = args;
  return { decision, spent };
}

export function decideCall(file: PolicyFile, state: State, event: CallEvent): Step {
  const subAgent = event.session !== (state.root ?? event.session);
  const call = classify(file.labels, event, state.vars, subAgent, state.made);
  const repeated = findRepeated(state, call);
  call.counted = repeated?.admitted ?? false;

  const policies = policiesOf(file, state);
  const session = new Session(file, state, subAgent ? event.session : undefined);
  const objections = judge(policies.all, call, state, session);
  const { decision: judged, spent } = objections ? rule(objections, call, event, state) : UNOPPOSED;
  const decision = event.recorded?.decision ?? judged;
  if (event.recorded) call.legs = event.recorded.legs;

  const admitted = !isRefused(decision) || event.observed === true;
  const watch = admitted ? watchOf(policies, call) : "none";
  // A channel never retries under one id, and reports a result only when it is watched.
  const kept = !event.channel || watch !== "none";
  const notes = admitted && !call.counted ? recordCall(policies, call, state, session) : undefined;
  const change: Change = { call, admitted, retry: repeated !== undefined, kept, notes, spent };
  return { event, decision, change, watch };
}
