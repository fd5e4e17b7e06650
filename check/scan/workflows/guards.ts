// What can keep an agent's guard from working in a job.
import { Repository } from "../repository.ts";
import { findAgents } from "../agents/index.ts";
import type { Step } from "./model.ts";
import type { AgentStep } from "./way-out.ts";

const EMPTY_WORKSPACE = new Repository({ root: "", paths: [], read: () => undefined });

function checksOut({ uses, run, entry }: Step): boolean {
  // A local action can run only after a checkout. A local workflow needs none.
  const isLocalAction = /^\.\/(?!.*\.ya?ml$)/.test(entry.get("uses").text);
  return isLocalAction || uses.includes("checkout") || /\b(?:git|gh (?:repo|pr)) (?:clone|checkout)\b/.test(run.text);
}

/** If the job shows no checkout, the step's agents as they would be without the repository's hooks and deny rules. */
export function findWithoutSettings(found: AgentStep): AgentStep[] {
  const { job, step } = found;
  if (job.steps.slice(0, job.steps.indexOf(step) + 1).some(checksOut)) return [];
  return findAgents(step, job, EMPTY_WORKSPACE).map((agent) => ({ ...found, agent }));
}

/** Whether the job tells Trifence to take the prompt for the user's own words. */
export function trustsPrompt({ job, step }: AgentStep): boolean {
  return [...new Map([...job.env, ...step.env])].some(
    ([name, { text }]) => name.endsWith("TRIFENCE_UNTRUSTED_PROMPT") && /^(?:|0|false)$/i.test(text),
  );
}
