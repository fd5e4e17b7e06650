import {
  LEGS,
  apply,
  decide,
  newState,
  type JsonObject,
  type Leg,
  type PolicyFile,
  type SessionContext,
} from "../../core/index.ts";
import { SEARCH } from "../../core/workspace/effects.ts";
import type { Field } from "./field.ts";

/** A tool that an agent may use without asking anyone. */
export interface Grant {
  /** Its name in the presets. `mcp__server__*` is all of a server's tools. */
  tool: string;
  /** For a shell: the only command that it may run. A final `*` stands for any further arguments. */
  command?: string;
  /** For a web tool: it reaches only hosts that the settings name. */
  isConfined?: boolean;
  /** As the settings write it. */
  name: string;
  field: Field;
  /** Set when no setting names it: how to take it away. */
  removal?: string;
}

/** The most that a grant lets an agent do. */
export interface Ability extends Record<Leg, boolean> {
  writes: boolean;
  /** It runs the project's own code, so it sends whatever an agent that can edit that code wants it to. */
  runsProject: boolean;
  /** No label applies, so its legs are assumed. */
  unlisted: boolean;
}

const KEYS = [...LEGS, "writes", "runsProject", "unlisted"] as const;

const toAbility = (has: (key: keyof Ability) => boolean): Ability =>
  Object.fromEntries(KEYS.map((key) => [key, has(key)])) as Record<keyof Ability, boolean>;
const unite = (abilities: Partial<Ability>[]): Ability => toAbility((key) => abilities.some((ability) => ability[key]));

const EVERYTHING = toAbility((key) => key !== "unlisted");

const CONTEXT: SessionContext = { visibility: "public", repository: "owner/name", workspace: "/workspace" };

/** What an agent could add to an allowed command: an operand, a file of secrets, a field to submit, a sub-command. */
const FURTHER_ARGUMENTS = ["", "1", ".env", "1 -f name=value", "1 --comment text", "view 1"];
/** After words such as `uv run` or `pip install`, the agent chooses the command or the package that runs. */
const ANOTHER_COMMAND = ["python -", "image python -", '"$(cat words)"'];
/** After a bare program such as `node`, `make` or `gh`, it can choose any code or group of commands. */
const ANY_START = ["issue view 1", "exec python -", "-f -", 'run "$(cat words)"', 'install "$(cat words)"'];
/** A path that does not start at the root. */
const OWN_SCRIPT = /(?:^|\s)[^/\s]+\//;

/** Says what tools and commands can do, from the labels that judge calls. */
export class Abilities {
  /** The repository's policy file, if it has one, and then the presets. The first that lists a tool decides. */
  readonly #files: readonly PolicyFile[];
  readonly #known = new Map<string, Ability>();
  #serverTools: string[] | undefined;

  constructor(files: readonly PolicyFile[]) {
    this.#files = files;
  }

  assess({ tool, command, isConfined }: Grant): Ability {
    const key = `${tool} ${command}`;
    const ability = this.#known.get(key) ?? this.#assessTool(tool, command);
    this.#known.set(key, ability);
    return isConfined ? { ...ability, outbound: false } : ability;
  }

  /** The labelled tools of an MCP server, by their own names. None if no label knows the server. */
  listTools(server: string): string[] {
    this.#serverTools ??= this.#files.flatMap(({ labels }) =>
      [...labels.tools.keys()].flatMap((pattern) => /^mcp__.+?__(.+)/.exec(pattern)?.[1]?.replaceAll("*", "x") ?? []),
    );
    return this.#serverTools.filter((tool) => this.#findFile(`mcp__${server}__${tool}`));
  }

  #findFile(tool: string): PolicyFile | undefined {
    return this.#files.find(({ labels }) => labels.findCases(tool));
  }

  #assessTool(tool: string, command: string | undefined): Ability {
    const [, server, prefix = ""] = /^mcp__(.+?)__(.*)\*$/.exec(tool) ?? [];
    const members = server === undefined ? [] : this.listTools(server).filter((name) => name.startsWith(prefix));
    if (members.length > 0) return unite(members.map((name) => this.#assessTool(`mcp__${server}__${name}`, undefined)));

    const file = this.#findFile(tool);
    if (!file) return { ...EVERYTHING, unlisted: true };
    const cases = (file.labels.findCases(tool) ?? []).map(({ label }): Partial<Ability> => {
      const [argument] = [label.shell ?? []].flat();
      if (argument !== undefined) return command ? this.#assessRule(file, tool, argument, command) : EVERYTHING;
      return {
        untrusted: label.legs.includes("untrusted") || label.repository === "discussion",
        private: label.legs.includes("private") || label.reads !== undefined,
        outbound: label.legs.includes("outbound") || label.repository === "posts" || label.audience !== undefined,
        writes: label.writes !== undefined,
      };
    });
    return unite(cases);
  }

  #assessRule(file: PolicyFile, tool: string, argument: string, rule: string): Ability {
    const ability = assessCommand(file, tool, argument, rule);
    if (!ability.outbound || !rule.startsWith("./")) return ability;
    // A preset knows only what program a script wraps, and the script is there to allow less than the program does.
    const isWrapper = assessCommand(this.#files.at(-1) ?? file, tool, argument, rule).outbound;
    return isWrapper ? { ...ability, outbound: false, runsProject: true } : ability;
  }
}

function labelCommand(file: PolicyFile, tool: string, args: JsonObject, context: SessionContext): Partial<Ability> {
  const state = newState();
  apply(state, decide(file, state, { type: "session", session: "scan", context }));
  const { change } = decide(file, state, { type: "call", session: "scan", id: "1", tool, args });
  if (change.type !== "call") return {};
  const { legs, audience, reaches } = change.call;
  // An attacker cannot read what a command such as `gh search` tells its provider.
  const onlySearches = !reaches && audience?.every((group) => group === SEARCH);
  return { ...legs, outbound: !onlySearches && (legs.outbound || audience !== undefined) };
}

/** Has the engine label some commands that the rule allows. */
function assessCommand(file: PolicyFile, tool: string, argument: string, rule: string): Ability {
  const isOpen = rule.endsWith("*");
  const start = rule
    .replace(/\*$/, "")
    .replaceAll(/\*|\$\{\{.{0,500}?\}\}/gs, "1")
    .trim();
  const label = (ending: string): Partial<Ability> =>
    labelCommand(file, tool, { [argument]: `${start} ${ending}` }, CONTEXT);
  const labelled = (isOpen ? FURTHER_ARGUMENTS : [""]).map(label);
  // A script of the repository's own is the usual way to confine an agent. Neither it nor `gh` runs its arguments.
  const runsArguments = isOpen && !OWN_SCRIPT.test(start) && !start.startsWith("gh ");
  const chosen = runsArguments ? [...ANOTHER_COMMAND, ...(start.includes(" ") ? [] : ANY_START)].map(label) : [];
  // Code of the agent's choice can fetch as well as read and send.
  if (chosen.some((ability) => ability.private && ability.outbound)) return EVERYTHING;
  // A command whose options are all spelt out sends only what the agent can put in files.
  if (!rule.includes("*") && / --?\w[\w-]* \S/.test(start) && labelled[0]?.outbound)
    return unite([{ ...labelled[0], outbound: false, runsProject: true }]);
  // In a fork's checkout, the labels take any of the project's code as a way out.
  const inFork = labelCommand(file, tool, { [argument]: start }, { ...CONTEXT, fork: true });
  // A shell can redirect any command's output to a file.
  return unite([...labelled, ...chosen, { writes: isOpen, runsProject: inFork.outbound && !labelled[0]?.outbound }]);
}
