// The engine. `decide` judges an event against a session's state and changes nothing; `apply` then folds the step in.
// Both are pure, so the same policy and events give the same decisions in the gateway and in a replay.
import { ALLOW, type Decision, type Evidence, type Objection } from "../decision.ts";
import { InputError } from "../errors.ts";
import type { Event, PolicyEvent, PromptEvent, TurnEvent } from "../events.ts";
import { parsePolicyEntry, type ActivePolicy } from "../policies/compile.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { decideCall } from "./decide-call.ts";
import { decideResult } from "./decide-result.ts";
import { approvalChange } from "./grants.ts";
import { collectNotes } from "./notes.ts";
import { combine } from "./ruling.ts";
import { Session, findPolicies } from "./session.ts";
import type { State } from "./state.ts";
import type { Change, PolicyChange, PromptChange, Step } from "./step.ts";

const MAX_ADDED_POLICIES = 32;

function promptChange(file: PolicyFile, state: State, prompt: PromptEvent): PromptChange {
  const { legs = [], text = "", source: tool = "prompt", file: path, line } = prompt;
  const source: Evidence = { call: "prompt", tool, kind: "prompt", note: "was given", file: path, line };
  const session = new Session(file, state, prompt.session);
  const isUsers = prompt.vouches !== false && !legs.includes("untrusted") && !session.isSubAgent;
  return {
    type: "prompt",
    lights: legs.filter((leg) => leg !== "outbound").map((leg) => ({ ...source, leg, note: `lit ${leg}` })),
    vouches: isUsers && text.trim() !== "",
    workspaceNote: file.labels.workspace.recordPrompt?.(text, isUsers, session),
    notes: collectNotes(findPolicies(file, state).policies.all, state, (policy) =>
      policy.recordPrompt?.(prompt, source, isUsers),
    ),
  };
}

function policyChange(state: State, { policy }: PolicyEvent): PolicyChange {
  if (state.added.length === MAX_ADDED_POLICIES) {
    throw new InputError(`a session can have at most ${MAX_ADDED_POLICIES} added policies`);
  }
  return { type: "policy", added: parsePolicyEntry(policy) };
}

function decideTurn(file: PolicyFile, state: State, event: TurnEvent): Step {
  const judge = (policies: readonly ActivePolicy[]): Decision =>
    combine(
      policies
        .map(({ name, key, policy }) => ({ rule: name, objection: policy.judgeTurn?.(event, state.policies[key]) }))
        .filter((one): one is { rule: string; objection: Objection } => one.objection !== undefined),
    );
  const { enforced, observing } = findPolicies(file, state).policies;
  const observed = judge(observing);
  const step: Step = { event, decision: judge(enforced), change: { type: "turn" }, watch: "none" };
  return observed.verdict === "allow" ? step : { ...step, observed };
}

function allowed(event: Event, change: Change): Step {
  return { event, decision: ALLOW, change, watch: "none" };
}

/**
 * Judges one event of a session or its sub-agents, and changes nothing: `apply` the step that it gives.
 * Throws an `InputError` for a `policy` event whose policy is wrong.
 */
export function decide(file: PolicyFile, state: State, event: Event): Step {
  switch (event.type) {
    case "call":
      return decideCall(file, state, event);
    case "result":
      return decideResult(file, state, event);
    case "turn":
      return decideTurn(file, state, event);
    case "prompt":
      return allowed(event, promptChange(file, state, event));
    case "approval":
      return allowed(event, approvalChange(event));
    case "policy":
      return allowed(event, policyChange(state, event));
    case "usage": {
      const { all } = findPolicies(file, state).policies;
      return allowed(event, {
        type: "usage",
        notes: collectNotes(all, state, (policy) => policy.recordUsage?.(event)),
      });
    }
    case "session":
      return allowed(event, { type: "session" });
  }
}
