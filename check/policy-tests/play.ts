import { apply, decide, isRefused, newState, type Decision, type Event, type PolicyFile } from "../../core/index.ts";
import type { PolicyTest, TestStep } from "./format.ts";

const ROOT = "test";
const SUB_AGENT = "sub-agent";

/** The first step of a test that got another verdict than it expects. */
export interface Mismatch {
  index: number;
  step: TestStep;
  decision: Decision;
}

function isExpected({ expect = "allow", rule }: TestStep, decision: Decision): boolean {
  if (decision.verdict !== expect) return false;
  return rule === undefined || (decision.verdict !== "allow" && decision.rules.includes(rule));
}

/**
 * Plays a test through the engine. It stops at the first mismatch, since the later steps were written for a session
 * in which that step went as expected. `locateStep` gives a step's place in its file, for evidence to point at.
 */
export function playTest(
  file: PolicyFile,
  test: PolicyTest,
  locateStep: (index: number) => { file?: string; line?: number } = () => ({}),
): Mismatch | undefined {
  const state = newState();
  const play = (event: Event): Decision => {
    const step = decide(file, state, event);
    apply(state, step);
    return step.decision;
  };
  play({ type: "session", session: ROOT, vars: test.vars, intent: test.intent });
  play({ type: "prompt", session: ROOT, text: test.prompt, legs: test.legs });

  for (const [index, step] of test.steps.entries()) {
    const { call: tool, args = {}, result: content = "Some text.", status, legs } = step;
    const common = { session: step.sub_agent ? SUB_AGENT : ROOT, ...locateStep(index) };
    if (tool === undefined) {
      play({ type: "prompt", ...common, text: step.prompt, legs });
      continue;
    }
    const call = { type: "call", ...common, id: String(index + 1), tool, args, legs } as const;
    let decision = play(call);
    if (!isExpected(step, decision)) return { index, step, decision };
    if (decision.verdict === "ask" && step.answer === "approve") {
      const { rules, args: sent = args } = decision;
      play({ type: "approval", ...common, approve: true, calls: [call.id], rules, tool, args: sent });
      decision = play(call);
    }
    if (!isRefused(decision)) play({ type: "result", ...common, call: call.id, content, status });
  }
  return undefined;
}
