import { findAccessCheck, type AccessCheck } from "./access-checks.ts";
import { OUTSIDE_ASSOCIATIONS, lookUpGitHub } from "./context.ts";
import { REFUSES, UNKNOWN, toData, type Expressions, type LookUp, type Value } from "./expressions.ts";
import type { Job, Step } from "./model.ts";
import type { Scenario } from "./scenarios.ts";

/** With one of these in its condition, a job or step can run after an earlier one failed or was skipped. */
const RUNS_ANYWAY = /\b(?:always|cancelled|failure)\(\)/i;

const accessChecks = new WeakMap<Step, AccessCheck | undefined>();

/** Works out which jobs and steps can run in one scenario. What the file does not settle counts as possible. */
export class Reach {
  readonly scenario: Scenario;
  readonly #expressions: Expressions;
  readonly #known = new Map<Job | Step, boolean>();
  /** How many of each job's first steps are known to let the person through. */
  readonly #progress = new Map<Job, { passed: number; isStopped: boolean }>();
  readonly #outputs = new Map<object, Value>();

  constructor(scenario: Scenario, expressions: Expressions) {
    this.scenario = scenario;
    this.#expressions = expressions;
  }

  canRun(job: Job, step: Step): boolean {
    return this.#remember(step, () => {
      if (!this.#canStart(job) || !step.conditions.every(({ text }) => this.#mayHold(text, job))) return false;
      return (
        step.conditions.some(({ text }) => RUNS_ANYWAY.test(text)) || !this.#isStopped(job, job.steps.indexOf(step))
      );
    });
  }

  #remember(key: Job | Step, compute: () => boolean): boolean {
    // GitHub refuses a cycle, so the provisional answer only has to end the recursion.
    if (!this.#known.has(key)) this.#known.set(key, true).set(key, compute());
    return this.#known.get(key) ?? true;
  }

  #canStart(job: Job): boolean {
    return this.#remember(job, () => {
      const condition = job.field.get("if").text;
      const isReady = RUNS_ANYWAY.test(condition) || [...job.needs.values()].every((jobs) => this.#canSucceed(jobs));
      return isReady && this.#mayHold(condition, job);
    });
  }

  #canSucceed(jobs: Job[]): boolean {
    const [first] = jobs;
    return !first || (this.#canStart(first) && !jobs.some((job) => this.#isStopped(job, job.steps.length)));
  }

  /** Whether one of the job's first steps fails it because of who the person is. */
  #isStopped(job: Job, steps: number): boolean {
    const progress = this.#progress.get(job) ?? { passed: 0, isStopped: false };
    this.#progress.set(job, progress);
    while (progress.passed < steps && !progress.isStopped) {
      const at = progress.passed;
      // Judging this step can ask about the steps before it, which have all passed.
      progress.isStopped = this.#stops(job, job.steps[at] as Step);
      if (!progress.isStopped) progress.passed = Math.max(progress.passed, at + 1);
    }
    return progress.passed < steps;
  }

  #stops(job: Job, step: Step): boolean {
    if (this.#refusal(step)?.fails) return this.canRun(job, step);
    // A step that only fails, under a condition that holds for this person.
    const condition = step.conditions.find(({ exists }) => exists);
    if (!condition || !/^[ \t]*(?:exit [1-9]$|core\.setFailed\()/m.test(step.text) || /\bif\b/.test(step.text))
      return false;
    const value = this.#expressions.evaluate(condition.text, (path) => this.#lookUp(path, job, "NONE"));
    return value === REFUSES || (value !== UNKNOWN && value.coerceString() === "true");
  }

  #refusal(step: Step): AccessCheck | undefined {
    if (!accessChecks.has(step)) accessChecks.set(step, findAccessCheck(step));
    const check = accessChecks.get(step);
    return check && this.scenario[check.of] !== "maintainer" ? check : undefined;
  }

  #mayHold(condition: string, job: Job): boolean {
    if (condition === "") return true;
    for (const association of OUTSIDE_ASSOCIATIONS) {
      let readsAssociation = false;
      const lookUp: LookUp = (path) => {
        readsAssociation ||= path.endsWith("author_association");
        return this.#lookUp(path, job, association);
      };
      if (this.#expressions.mayHold(condition, lookUp)) return true;
      if (!readsAssociation) break;
    }
    return false;
  }

  #lookUp(path: string, job: Job, association: string): Value {
    const [context, id = "", part, name = ""] = path.split(".");
    if (context === "github") return lookUpGitHub(this.scenario, path.slice("github.".length), association);
    if (context === "steps") {
      const steps = job.steps.filter(({ ids }) => ids.some((own) => own.toLowerCase() === id));
      const running = steps.filter((step) => this.canRun(job, step));
      if (running.some((step) => this.#refusal(step))) return REFUSES;
      return steps.length > 0 && running.length === 0 ? toData(part === "outputs" ? "" : "skipped") : UNKNOWN;
    }
    const jobs = context === "needs" ? [...job.needs].find(([key]) => key.toLowerCase() === id)?.[1] : undefined;
    if (!jobs) return UNKNOWN;
    if (jobs[0] && !this.#canStart(jobs[0])) return toData(part === "outputs" ? "" : "skipped");
    if (!this.#canSucceed(jobs)) return REFUSES;
    for (const needed of jobs) {
      const output = [...needed.outputs].find(([key]) => key.toLowerCase() === name)?.[1];
      if (!output?.text.includes("${{")) continue;
      if (!this.#outputs.has(output)) {
        this.#outputs.set(output, UNKNOWN);
        const value = this.#expressions.evaluate(output.text, (inner) => this.#lookUp(inner, needed, "CONTRIBUTOR"));
        // A job's outputs are always strings.
        this.#outputs.set(output, typeof value === "symbol" ? value : toData(value.coerceString()));
      }
      return this.#outputs.get(output) ?? UNKNOWN;
    }
    return UNKNOWN;
  }
}
