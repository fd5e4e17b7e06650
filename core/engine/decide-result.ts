import { ALLOW, type Decision, type Evidence } from "../decision.ts";
import type { Facts, ResultEvent } from "../events.ts";
import type { Call } from "../labels/call.ts";
import { isEmpty, isPlainlyEmpty } from "../labels/emptiness.ts";
import type { Active } from "../policies/compile.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { recordCall } from "./decide-call.ts";
import { findClosed, findOpen } from "./open-calls.ts";
import { combine, failure, type Raised } from "./rulings.ts";
import { Session, policiesOf } from "./session.ts";
import type { State } from "./state.ts";
import type { Change, Step } from "./step.ts";

function factsOf(result: ResultEvent, call: Call, policies: readonly Active[], state: State): Facts {
  const facts: Facts = { empty: call.legs.private && call.lookup && isEmpty(result, call, state.vars) };
  for (const { key, policy } of policies) {
    const found = policy.watches?.(call) ? policy.inspect?.(result, call) : undefined;
    if (found !== undefined) (facts.found ??= {})[key] = found;
  }
  return facts;
}

function judge(result: ResultEvent, call: Call | undefined, policies: readonly Active[]): Decision {
  let raised: Raised[] | undefined;
  let content = result.content;
  for (const { name, policy } of policies) {
    if (call && !policy.masksResult?.(call)) continue;
    try {
      const objection = policy.judgeResult?.({ ...result, content });
      if (objection) (raised ??= []).push({ rule: name, objection });
      content = objection?.content ?? content;
    } catch (error) {
      (raised ??= []).push(failure(name, error));
    }
  }
  const decision = raised ? combine(raised) : ALLOW;
  return decision.verdict === "modify" ? { ...decision, content } : decision;
}

/** Text from a call that is not on record could be anything. */
function unknownResult(result: ResultEvent, policies: readonly Active[], state: State): Change {
  const facts = result.facts ?? { empty: isPlainlyEmpty(result) };
  if (facts.empty && !state.forgotRefused) return { facts };
  const source: Evidence = {
    call: result.call,
    tool: "unknown",
    kind: "unknown",
    note: "ran",
    file: result.file,
    line: result.line,
  };
  const lights = (["untrusted", "private"] as const).map((leg) => ({ ...source, leg, note: `lit ${leg}` }));
  const notes = policies.flatMap(({ use, key, policy }) => {
    const note = policy.recordUnknown?.(source, state.policies[key]);
    return note === undefined ? [] : [{ use, key, note }];
  });
  return { facts, lights, notes };
}

export function decideResult(file: PolicyFile, state: State, event: ResultEvent): Step {
  const policies = policiesOf(file, state);
  const open = findOpen(state, event.session, event.call);
  const call = open?.call ?? findClosed(state, event);
  const decision = event.facts ? ALLOW : judge(event, call, policies.masking);
  if (!call) return { event, decision, change: unknownResult(event, policies.all, state), watch: "none" };

  const session = new Session(file, state, call.subAgent ? call.session : undefined);
  let notes = open?.admitted === false ? recordCall(policies, call, state, session) : undefined;
  const facts = event.facts ?? factsOf(event, call, policies.watching, state);
  if (facts.found) {
    for (const { use, key, policy } of policies.watching) {
      const found = facts.found[key];
      const note = found === undefined ? undefined : policy.recordResult?.(found, call, state.policies[key], session);
      if (note !== undefined) (notes ??= []).push({ use, key, note });
    }
  }
  return { event, decision, change: { facts, notes }, watch: "none" };
}
