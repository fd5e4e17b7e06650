import type { Field } from "../field.ts";
import type { Repository } from "../repository.ts";

/** GitHub allows ten levels of reusable workflows, and of composite actions. */
const MAX_DEPTH = 10;
/** Actions that each use the next several times would otherwise multiply without end. */
export const MAX_STEPS = 2000;
/** Each step is read against every variable in scope, so this many variables count as one more step. */
const VARIABLES_PER_STEP = 200;
/** How much longer a field may get when its variables are written out. Past it, they stay as they are. */
const MAX_EXPANSION = 100_000;

type Variables = ReadonlyMap<string, Field>;

export interface Step {
  field: Field;
  /** Where the scanned workflow starts it: the step itself, or the step or job that calls the file that has it. */
  entry: Field;
  /** Its own id, and those of the steps that call the composite action that has it. */
  ids: string[];
  /** The action in lower case, without its version. */
  uses: string;
  version: string;
  inputs: Variables;
  /** Its own variables, without the job's and the workflow's. */
  env: Variables;
  run: Field;
  conditions: Field[];
  /** Its script, inputs and own variables, and the inherited variables that those name. */
  fields: Field[];
  /** All the text of `fields`. */
  text: string;
}

export interface Job {
  id: string;
  field: Field;
  /** The jobs that each name in `needs` stands for. A call to a reusable workflow stands for all of its jobs. */
  needs: Map<string, Job[]>;
  permissions: Field;
  env: Variables;
  outputs: Variables;
  steps: Step[];
}

/** What a called workflow or composite action gets from its caller. */
interface Scope {
  inputs: Variables;
  /** The variables of the workflow and the job. */
  env: Variables;
  /** The step or job that made the call. */
  caller?: Pick<Step, "entry" | "ids" | "env" | "conditions">;
  depth: number;
}

const EXPRESSION = /\$\{\{(.{0,2000}?)\}\}/gs;
const VARIABLE = /(?<![\w.])(inputs|env)\.([\w-]+)/g;

/** Writes out the `inputs` and `env` values that a field uses, so that later stages see where its text comes from. */
function expand(field: Field, { inputs, env }: Scope, isCondition = false): Field {
  let added = 0;
  const lookUp = (context: string, name: string): string | undefined => {
    const text = (context === "env" ? env.get(name) : inputs.get(name.toLowerCase()))?.text;
    added += text?.length ?? 0;
    return added > MAX_EXPANSION ? undefined : text;
  };
  const expandInside = (expression: string): string =>
    expression.replaceAll(VARIABLE, (written, context: string, name: string) => {
      const text = lookUp(context, name);
      if (text === undefined) return written;
      const inner = /^\$\{\{([^}]*)\}\}$/.exec(text.trim())?.[1];
      return inner ? `(${inner})` : /^(?:true|false)$/.test(text) && context !== "env" ? written : quote(text);
    });
  const { text } = field;
  if (!text.includes("inputs.") && !text.includes("env.")) return field;
  if (isCondition) return field.with(expandInside(text));
  const expanded = text.replaceAll(EXPRESSION, (_, expression: string) => {
    const [, context = "", name = ""] = /^\s*(inputs|env)\.([\w-]+)\s*$/.exec(expression) ?? [];
    return lookUp(context, name) ?? `\${{${expandInside(expression)}}}`;
  });
  return field.with(expanded);
}

const quote = (text: string): string => `'${text.replaceAll("'", "''")}'`;

function readVariables(field: Field, scope: Scope): [string, Field][] {
  return field.entries().map(([name, value]) => [name, expand(value, scope)]);
}

function readInputs(field: Field, scope: Scope): Variables {
  return new Map(readVariables(field, scope).map(([name, value]) => [name.toLowerCase(), value]));
}

function withDefaults(declared: Field, given: Variables): Variables {
  const defaults = declared.entries().map(([name, input]) => [name.toLowerCase(), input.get("default")] as const);
  return new Map([...defaults, ...given]);
}

/** Turns a workflow into its jobs, with local composite actions and reusable workflows written out in place. */
export class WorkflowReader {
  readonly #called = new Set<Field>();
  readonly #repository: Repository;
  #steps = 0;

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** Gives nothing if the workflow expands past the limit. */
  read(workflow: Field): Job[] | undefined {
    this.#steps = 0;
    const jobs = this.#readJobs(workflow, { inputs: new Map(), env: new Map(), depth: 0 });
    return this.#steps > MAX_STEPS ? undefined : jobs;
  }

  /** The reusable workflows that some of these call. */
  findCalled(workflows: Field[]): ReadonlySet<Field> {
    for (const workflow of workflows) {
      const jobs = workflow.get("jobs").entries();
      if (jobs.some(([, job]) => job.get("uses").exists)) this.read(workflow);
    }
    return this.#called;
  }

  #admit({ env }: Scope): boolean {
    this.#steps += 1 + env.size / VARIABLES_PER_STEP;
    return this.#steps <= MAX_STEPS;
  }

  #readJobs(workflow: Field, outer: Scope, caller?: Job): Job[] {
    const shared = { ...outer, env: new Map(readVariables(workflow.get("env"), outer)) };
    const byName = new Map<string, Job[]>();
    for (const [name, written] of workflow.get("jobs").entries()) {
      if (!this.#admit(shared)) break;
      const scope = { ...shared, env: new Map([...shared.env, ...readVariables(written.get("env"), shared)]) };
      const permissions = [written.get("permissions"), workflow.get("permissions"), caller?.permissions];
      const job: Job = {
        id: caller ? `${caller.id}/${name}` : name,
        field: written.with({ if: expand(written.get("if"), scope, true).value, needs: written.get("needs").value }),
        needs: new Map(),
        permissions: permissions.find((field) => field?.exists) ?? written.get("permissions"),
        env: scope.env,
        outputs: new Map(readVariables(written.get("outputs"), scope)),
        steps: this.#readSteps(written.get("steps"), scope),
      };
      byName.set(name, [job, ...this.#readCalledJobs(written, job, scope)]);
    }
    for (const [job, ...called] of byName.values()) {
      if (!job) continue;
      for (const { text } of job.field.get("needs").items()) job.needs.set(text, byName.get(text) ?? []);
      // A called job runs only if its caller does, and its inputs may name what the caller needs.
      for (const inner of called) inner.needs = new Map([...job.needs, ...inner.needs, [job.id, [job]]]);
    }
    return [...byName.values()].flat();
  }

  #readCalledJobs(written: Field, job: Job, scope: Scope): Job[] {
    const uses = written.get("uses");
    const workflow = uses.text.startsWith("./") && scope.depth < MAX_DEPTH && this.#repository.parse(uses.text);
    if (!workflow) return [];
    this.#called.add(workflow);
    const inputs = withDefaults(workflow.get("on", "workflow_call", "inputs"), readInputs(written.get("with"), scope));
    const caller = { entry: scope.caller?.entry ?? uses, ids: [], env: new Map(), conditions: [] };
    return this.#readJobs(workflow, { inputs, env: new Map(), caller, depth: scope.depth + 1 }, job);
  }

  #readSteps(list: Field, scope: Scope): Step[] {
    return list.items().flatMap((field) => {
      if (!this.#admit(scope)) return [];
      const step = readStep(field, scope);
      const path = field.get("uses").text;
      const action = path.startsWith("./") && scope.depth < MAX_DEPTH ? this.#findAction(path) : undefined;
      if (action?.get("runs", "using").text !== "composite") return [step];
      const inputs = withDefaults(action.get("inputs"), step.inputs);
      return this.#readSteps(action.get("runs", "steps"), { ...scope, inputs, caller: step, depth: scope.depth + 1 });
    });
  }

  #findAction(folder: string): Field | undefined {
    return this.#repository.parse(`${folder}/action.yml`) ?? this.#repository.parse(`${folder}/action.yaml`);
  }
}

function readStep(field: Field, outer: Scope): Step {
  const { caller } = outer;
  const env = new Map([...(caller?.env ?? []), ...readVariables(field.get("env"), outer)]);
  const scope = { ...outer, env: new Map([...outer.env, ...env]) };
  const [uses = "", version = ""] = field.get("uses").text.toLowerCase().split("@");
  const inputs = readInputs(field.get("with"), scope);
  const run = expand(field.get("run"), scope);
  const own = [run, ...inputs.values(), ...env.values()];
  const text = own.map((part) => part.text).join("\n");
  const inherited = [...outer.env].filter(([name]) => !env.has(name) && text.includes(name)).map(([, value]) => value);
  return {
    field,
    entry: caller?.entry ?? field.get(uses ? "uses" : "run"),
    ids: [field.get("id").text, ...(caller?.ids ?? [])].filter(Boolean),
    uses,
    version,
    inputs,
    env,
    run,
    conditions: [...(caller?.conditions ?? []), expand(field.get("if"), scope, true)],
    fields: [...own, ...inherited],
    text: [text, ...inherited.map((part) => part.text)].join("\n"),
  };
}

/** One of an action's inputs, under any of its spellings. A missing one points at the step. */
export function findInput(step: Step, ...names: string[]): Field {
  const given = names.map((name) => step.inputs.get(name)).find((input) => input && input.text.trim() !== "");
  return given ?? step.field.get("uses").with(undefined);
}

/** The jobs that must finish before this one, however far back. */
export function listNeeded(job: Job): Job[] {
  const needed = new Set([job]);
  for (const each of needed) for (const earlier of [...each.needs.values()].flat()) needed.add(earlier);
  return [...needed].slice(1);
}
