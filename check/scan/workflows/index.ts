// Finds the steps of a workflow that run an agent, and asks of each: who can start it, how an outsider's text gets in,
// which secrets are in reach, and how they could get out.
import type { FileFinding } from "../../outcome.ts";
import type { Abilities } from "../abilities.ts";
import type { Agent } from "../agents/agent.ts";
import { findAgents } from "../agents/index.ts";
import type { Clue, Field } from "../field.ts";
import { toEvidence } from "../finding.ts";
import type { Repository } from "../repository.ts";
import { Expressions } from "./expressions.ts";
import { findWithoutSettings, trustsPrompt } from "./guards.ts";
import { MAX_STEPS, WorkflowReader } from "./model.ts";
import { TextFlow, hasOutsiderCode } from "./outsider-text.ts";
import { Reach } from "./reach.ts";
import { listScenarios, listTriggers, type Scenario } from "./scenarios.ts";
import { listSecrets, type Secret } from "./secrets.ts";
import { canFetch, findWayOut, type AgentStep, type WayOut } from "./way-out.ts";

const MAX_AGENTS = 100;

function describeStart({ event, action, actor, needsMaintainer, trigger }: Scenario, agent: Agent): string {
  const cause = `${event}${action ? `: ${action}` : ""}, line ${trigger.locate().line}`;
  if (event === "schedule") return `A timer starts ${agent.name} (${cause}) on text that anyone can write`;
  if (needsMaintainer) return `A maintainer can start ${agent.name} (${cause}) on an outsider's text`;
  return `Anyone${actor === "app" ? " with a GitHub App" : ""} can start ${agent.name} (${cause}) on their own text`;
}

/** How to keep outsiders from starting the agent, where that takes one change. */
function adviseGate({ job, agent }: AgentStep, { actor, event, needsMaintainer }: Scenario): string {
  if (actor === "maintainer" || needsMaintainer) return "";
  const opener = agent.admits?.[actor];
  if (opener) return `To keep outsiders from starting it, remove \`${opener}\`.`;
  const condition = job.field.get("if").text;
  if (condition.includes("${{") && !/^\$\{\{(?:(?!\}\})[^])*\}\}$/.test(condition)) {
    return "The job's `if` is always true, since it has text or a line end outside `${{ }}`. Remove the braces.";
  }
  const association = "an `author_association` of OWNER, MEMBER or COLLABORATOR";
  return /comment|review/.test(event)
    ? `To keep outsiders from starting it, require ${association} in the job's \`if\`.`
    : "";
}

function toFinding(found: AgentStep, scenario: Scenario, text: Clue, secrets: Secret[], wayOut: WayOut): FileFinding {
  const { job, step, agent } = found;
  const [secret] = secrets as [Secret];
  const removals = new Set(secrets.map(({ removal }) => removal));
  const isSecretEasier = !removals.has(undefined) && agent.keyRemoval !== undefined;
  return {
    ...step.entry.locate(),
    severity: wayOut.isAssumed ? "low" : scenario.needsMaintainer ? "medium" : "high",
    rule: "workflow-trifecta",
    problem: wayOut.isAssumed ? "may have all three legs" : "has all three legs",
    tool: agent.name,
    subject: `job ${job.id}`,
    reason: `${describeStart(scenario, agent)}. That text can tell the agent to read ${secret.name} and leak it through ${wayOut.name}.`,
    advice: `${isSecretEasier ? [...removals].join(" ") : wayOut.removal} ${adviseGate(found, scenario)}`.trim(),
    evidence: toEvidence({ untrusted: text, private: secret, outbound: wayOut }),
  };
}

function judge(given: AgentStep, reaches: Reach[], abilities: Abilities): FileFinding | undefined {
  // Such an agent is guarded only against the text that its tools fetch.
  const isOpenToPrompt = given.agent.isGuarded === true && trustsPrompt(given);
  const found = isOpenToPrompt ? { ...given, agent: { ...given.agent, isGuarded: false } } : given;
  const { job, step, agent } = found;
  const secrets = listSecrets(job, step, agent);
  const widest = secrets.length > 0 ? findWayOut(found, abilities, true) : undefined;
  if (!widest) return undefined;
  const usual = findWayOut(found, abilities, false);
  const fetches = !isOpenToPrompt && canFetch(agent, abilities);
  for (const reach of reaches) {
    const { actor } = reach.scenario;
    const isTurnedAway = actor !== "maintainer" && agent.admits !== undefined && !agent.admits[actor];
    if (isTurnedAway || !reach.canRun(job, step)) continue;
    const text = new TextFlow(reach).findWayIn(job, step, agent, fetches);
    const wayOut = text && (hasOutsiderCode(job, step, reach) ? widest : usual);
    if (wayOut) return toFinding(found, reach.scenario, text, secrets, wayOut);
  }
  return undefined;
}

/** A `workflow_run` is an outsider's only if a workflow that it follows is, or is not in this repository. */
function followsOutsider(trigger: Field, workflows: Field[]): boolean {
  return trigger
    .get("workflows")
    .items()
    .some(({ text }) => {
      const followed = workflows.find((workflow) => workflow.get("name").text === text);
      return (
        !followed ||
        listTriggers(followed).some(([event]) => /^(?:pull_request|issue|discussion|workflow_run)/.test(event))
      );
    });
}

export function scanWorkflows(
  workflows: Field[],
  repository: Repository,
  abilities: Abilities,
): { findings: FileFinding[]; agents: number } {
  const reader = new WorkflowReader(repository);
  const called = reader.findCalled(workflows);
  const findings: FileFinding[] = [];
  let agents = 0;
  for (const workflow of workflows) {
    const jobs = reader.read(workflow);
    const steps = (jobs ?? []).flatMap((job) =>
      job.steps.map((step) =>
        findAgents(step, job, repository).map((agent) => ({ jobs: jobs ?? [], job, step, agent })),
      ),
    );
    if (!jobs || steps.flat().length > MAX_AGENTS) {
      const message = `This workflow is past the scan's limit of ${MAX_STEPS} steps or ${MAX_AGENTS} agents, with the files that it calls.`;
      repository.errors.push({ ...workflow.locate(), message });
      continue;
    }
    // A reusable workflow is judged through its callers, where the repository has any.
    const triggers = listTriggers(workflow).filter(([event, trigger]) =>
      event === "workflow_run"
        ? followsOutsider(trigger, workflows)
        : event !== "workflow_call" || !called.has(workflow),
    );
    const expressions = new Expressions();
    const reaches = listScenarios(triggers).map((scenario) => new Reach(scenario, expressions));
    // A script may start its agent in several branches, and is one finding all the same.
    const judgeFirst = (found: AgentStep[]): FileFinding | undefined =>
      found.map((one) => judge(one, reaches, abilities)).find(Boolean);
    for (const found of steps) {
      if (!found[0]) continue;
      agents++;
      const finding = judgeFirst(found) ?? judgeFirst(findWithoutSettings(found[0]));
      if (finding) findings.push(finding);
    }
  }
  return { findings, agents };
}
