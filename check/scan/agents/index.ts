// What the scan knows about each agent: how a workflow starts it, who may, and which tools its settings give it.
// A new agent is one file and one entry in `AGENT_KINDS`.
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { POLICY_NAMES } from "../../options.ts";
import type { Repository } from "../repository.ts";
import type { Job, Step } from "../workflows/model.ts";
import { splitArguments, type Agent, type AgentKind, type StepContext } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor, vsCode } from "./editors.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

export const AGENT_KINDS: AgentKind[] = [claude, codex, gemini, opencode, copilot, cursor, vsCode];

/** Most scripts name no agent, and need no parsing. */
const NAMES_AGENT = /\b(?:claude|codex|gemini|opencode|copilot)\b/;
/** Programs that run the program named after them. */
const LAUNCHER =
  /^(?:npx|bunx|bun x|(?:npm|pnpm|yarn) (?:exec|dlx)|timeout|env|sudo|nohup|exec|xargs|stdbuf|retry|nice|unbuffer|(?:docker|podman) (?:run|exec)|trifence run)\s/;
/** Programs that run the script after their `-c`. */
const RUNS_SCRIPT = /^(?:(?:ba|z)?sh|su|runuser|script)$/;
const ASSIGNMENT =
  /^[ \t]*(?:(?:export|local|readonly) )?(\w+)\+?=(\([^)]{0,2000}\)|"[^"]{0,2000}"|'[^']{0,2000}'|\S*)/gm;

const MAX_LAUNCHER_WORDS = 40;
const MAX_VARIABLE_WORDS = 200;

interface Command {
  words: string[];
  /** Where it starts and ends in the script. */
  start: number;
  end: number;
}

/** Each simple command of a script, wherever it is nested. */
function listCommands(script: string): Command[] {
  const commands: Command[] = [];
  // GitHub fills in an expression before the shell sees it.
  const nodes: SyntaxNode[] = [parse(script.replaceAll(/\$\{\{.{0,2000}?\}\}/gs, ({ length }) => "_".repeat(length)))];
  for (const node of nodes) {
    if (node.type === "Command" && node.name) {
      const words = [node.name, ...node.args].map((word) => (word.type === "Word" ? word.value : word.text));
      const shell = words.findIndex(
        (word, at) => RUNS_SCRIPT.test(word) && (at === 0 || LAUNCHER.test(`${words[0]} `)),
      );
      const flag = shell < 0 ? -1 : words.findIndex((word, at) => at > shell && /^-[a-z]*c$/.test(word));
      const inner = flag < 0 ? undefined : words[flag + 1];
      const hasHereDocument = node.redirects.some(({ type }) => type === "HereDoc");
      const end = hasHereDocument ? script.length : node.end;
      for (const command of inner ? listCommands(inner) : [{ words }])
        commands.push({ ...command, start: node.pos, end });
    }
    forEachChild(node, (child) => void nodes.push(child));
  }
  return commands;
}

/** The words that a script puts in each of its variables. Those of all branches are taken together. */
function readAssignments(script: string): Map<string, string[]> {
  const assigned = new Map<string, string[]>();
  for (const [, name = "", value = ""] of script.matchAll(ASSIGNMENT)) {
    const text = value.replace(/^[("'](.*)[)"']$/s, "$1").replace(new RegExp(`^\\$\\{?${name}\\}? *`), "");
    const words = value.startsWith("(") || text.startsWith("-") ? splitArguments(text) : [text];
    assigned.set(name, [...(assigned.get(name) ?? []), ...words].slice(-MAX_VARIABLE_WORDS));
  }
  return assigned;
}

/** With no policy file, `trifence run` only observes. */
function isEnforcingRun(launcher: string, { repository }: StepContext): boolean {
  if (!/\btrifence\S* run\b/.test(launcher)) return false;
  return / --policy\b/.test(launcher) || POLICY_NAMES.some((name) => repository.read(name) !== undefined);
}

function readCommand(written: string[], assigned: Map<string, string[]>, context: StepContext): Agent[] {
  const { step, job } = context;
  // A variable often holds a list of tools, or flags.
  const words = written.flatMap((word) => {
    const name = /^\$\{?(\w+)(?:\[[@*]\])?\}?$/.exec(word)?.[1] ?? "";
    const value = (step.env.get(name) ?? job.env.get(name))?.text;
    if (value === undefined) return assigned.get(name) ?? [word];
    return value.startsWith("-") ? splitArguments(value) : [value];
  });
  const names = words
    .slice(0, LAUNCHER.test(words.join(" ")) ? MAX_LAUNCHER_WORDS : 1)
    .map((word) => (word.startsWith("@") ? word.replace(/(?<=.)@.*/, "") : word.replace(/^.*\/|@.*/g, "")));
  return AGENT_KINDS.flatMap((kind) => {
    const at = names.findLastIndex(
      (name, index) =>
        kind.program?.test(name) && !/^(?:--model|-m|--name|--user|-[uvw])$/.test(words[index - 1] ?? ""),
    );
    const agent = at < 0 ? undefined : kind.fromCommand?.(words.slice(at + 1), context);
    if (!agent) return [];
    return isEnforcingRun(words.slice(0, at).join(" "), context) ? { ...agent, isGuarded: true } : agent;
  });
}

/** The agents that a step starts, as an action or from its script. */
export function findAgents(step: Step, job: Job, repository: Repository): Agent[] {
  const context = { step, job, repository };
  if (step.uses) return AGENT_KINDS.flatMap((kind) => kind.fromAction?.(context) ?? []);
  if (!NAMES_AGENT.test(step.run.text)) return [];
  // What follows the agent's command cannot reach its prompt, unless the command is in a function or a loop.
  const isStraight = !/\(\)\s*\{|\bdone\s*</.test(step.run.text);
  const assigned = readAssignments(step.run.text);
  return listCommands(step.run.text).flatMap(({ words, start, end }) => {
    const run = isStraight ? step.run.with(step.run.text.slice(0, end)) : step.run;
    const agents = readCommand(words, assigned, { ...context, step: { ...step, run } });
    if (!isStraight || agents.length === 0) return agents;
    // The command may be an argument of the one that posts, on the same line or a continued one.
    const line = step.run.text.replaceAll("\\\n", "  ").lastIndexOf("\n", start) + 1;
    return agents.map((agent) => ({ ...agent, start: line }));
  });
}
