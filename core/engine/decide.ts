import { ALLOW, type Evidence } from "../decision.ts";
import { InputError } from "../errors.ts";
import type { ApprovalEvent, Event, PolicyEvent, PromptEvent } from "../events.ts";
import { parsePolicyEntry } from "../policies/compile.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { decideCall, requestDigest } from "./decide-call.ts";
import { decideResult } from "./decide-result.ts";
import { policiesOf } from "./session.ts";
import type { State } from "./state.ts";
import type { Change, Step } from "./step.ts";

const MOST_ADDED_POLICIES = 32;

function promptChange(file: PolicyFile, state: State, prompt: PromptEvent): Change {
  const { legs = [], line } = prompt;
  const source: Evidence = {
    call: "prompt",
    tool: prompt.source ?? "prompt",
    kind: "prompt",
    note: "was given",
    file: prompt.file,
    line,
  };
  const lights = legs.filter((leg) => leg !== "outbound").map((leg) => ({ ...source, leg, note: `lit ${leg}` }));
  const isUsers = !legs.includes("untrusted") && prompt.session === (state.root ?? prompt.session);
  const notes = policiesOf(file, state).all.flatMap(({ use, key, policy }) => {
    const note = policy.recordPrompt?.(prompt, source, isUsers);
    return note === undefined ? [] : [{ use, key, note }];
  });
  return { lights, notes };
}

function approvalChange(approval: ApprovalEvent): Change {
  const request = requestDigest(approval);
  return { spent: request, granted: approval.approve ? { request, rules: approval.rules } : undefined };
}

function policyChange(state: State, { policy }: PolicyEvent): Change {
  if (state.added.length === MOST_ADDED_POLICIES) {
    throw new InputError(`a session can have at most ${MOST_ADDED_POLICIES} added policies`);
  }
  return { added: parsePolicyEntry(policy) };
}

function allowed(event: Event, change: Change): Step {
  return { event, decision: ALLOW, change, watch: "none" };
}

/**
 * Judges one event of a session or its sub-agents, and changes nothing: `apply` the step that it gives.
 * A `policy` event needs `loadConditions` to have run, and throws an `InputError` if its policy is wrong.
 */
export function decide(file: PolicyFile, state: State, event: Event): Step {
  switch (event.type) {
    case "call":
      return decideCall(file, state, event);
    case "result":
      return decideResult(file, state, event);
    case "prompt":
      return allowed(event, promptChange(file, state, event));
    case "approval":
      return allowed(event, approvalChange(event));
    case "policy":
      return allowed(event, policyChange(state, event));
    case "session":
      return allowed(event, {});
  }
}
