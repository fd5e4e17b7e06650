import { ALLOW, isRefused, type Decision } from "../decision.ts";
import { digestOf } from "../digest.ts";
import type { CallEvent } from "../events.ts";
import type { JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { classify } from "../labels/classify.ts";
import type { Active } from "../policies/compile.ts";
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
export function recordCall(policies: readonly Active[], call: Call, state: State, session: Session): PolicyNote[] {
  const notes: PolicyNote[] = [];
  for (const { use, key, policy } of policies) {
    const note = policy.recordCall?.(call, state.policies[key], session);
    if (note !== undefined) notes.push({ use, key, note });
  }
  return notes;
}

function watchOf(policies: readonly Active[], call: Call): Watch {
  let watch: Watch = "none";
  if (call.legs.private && call.lookup) watch = call.label.empty ? "content" : "blank";
  for (const { policy } of policies) {
    if (policy.masksResult?.(call)) return "redact";
    if (policy.watches?.(call)) watch = "content";
  }
  return watch;
}

/** Every policy judges the call as the agent made it. Masks then add up, each on the text that the last one left. */
function judge(policies: readonly Active[], call: Call, state: State, session: Session): [Raised[], JsonObject] {
  const raised: Raised[] = [];
  let args = call.args;
  if (call.fault) return [[{ rule: "label", objection: { verdict: "deny", ...call.fault, evidence: [] } }], args];
  for (const { name, key, policy } of policies) {
    try {
      const objection = policy.judge(call, state.policies[key], session);
      if (!objection) continue;
      raised.push({ rule: name, objection });
      if (!objection.args) continue;
      args =
        args === call.args
          ? objection.args
          : (policy.judge({ ...call, args }, state.policies[key], session)?.args ?? args);
    } catch (error) {
      raised.push(failure(name, error));
    }
  }
  return [raised, args];
}

export function decideCall(file: PolicyFile, state: State, event: CallEvent): Step {
  const subAgent = event.session !== (state.root ?? event.session);
  const call = classify(file.labels, event, state.vars, subAgent);
  const repeated = findRepeated(state, call);
  call.counted = repeated?.admitted ?? false;

  const policies = policiesOf(file, state);
  const session = new Session(file, state, subAgent ? event.session : undefined);
  const [raised, args] = judge(policies, call, state, session);
  let decision: Decision = raised.length === 0 ? ALLOW : combine(raised, call);

  let spent: string | undefined;
  if (decision.verdict === "ask" && state.grants.length > 0) {
    const request = requestDigest({ ...event, args });
    const grant = state.grants.find((granted) => granted.request === request);
    if (grant && decision.rules.every((rule) => grant.rules.includes(rule))) {
      spent = request;
      decision = combine(
        raised.filter(({ objection }) => objection.verdict !== "ask"),
        call,
      );
    }
  }
  if (decision.verdict === "ask" || decision.verdict === "modify") {
    if (args !== call.args) decision.args = args;
  }

  if (event.recorded) ({ decision, legs: call.legs } = event.recorded);

  const admitted = !isRefused(decision) || event.observed === true;
  const watch = admitted ? watchOf(policies, call) : "none";
  // A channel never retries under one id, and reports a result only when it is watched.
  const kept = !event.channel || watch !== "none";
  const notes = admitted && !call.counted ? recordCall(policies, call, state, session) : undefined;
  const change: Change = { call, admitted, retry: repeated !== undefined, kept, notes, spent };
  return { event, decision, change, watch };
}
