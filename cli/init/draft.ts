// `trifence init` surveys transcripts or tool definitions, drafts a label for each tool, and writes them for a person to review.
import { existsSync } from "node:fs";
import { canBeListed, listWords } from "../../check/suggest-legs.ts";
import type { Draft, DraftLabel } from "./policy-text.ts";
import { findFittingPresets } from "./presets.ts";
import { suggestReaders } from "./readers.ts";
import { suggestLabel } from "./suggest-label.ts";
import type { Tool, Tools } from "./survey.ts";
import { surveyDefinition, type ToolDefinition } from "./tool-list.ts";

const SCHEMA = "./node_modules/trifence/dist/trifence.schema.json";

const MAX_COMMANDS = 30;
const SENDING_WORDS = listWords("deploy publish release upload notify send post push");

export interface DraftOptions {
  /** Presets to extend, whichever tools were seen. */
  presets?: readonly string[];
  /** How often each program that nothing describes was run. */
  programs?: ReadonlyMap<string, number>;
  /** The agent works for the person whose data it reads. */
  personal?: boolean;
}

function draftLabel(name: string, tool: Tool, personal: boolean): DraftLabel {
  const label = suggestLabel(name, tool);
  const onlyReads = label.legs.includes("private") && !label.legs.includes("outbound");
  const readers = onlyReads ? suggestReaders(tool.resultFields) : undefined;
  // Declared readers would keep a personal agent from sending its user's own data where the user says.
  return { label, readers: readers && { ...readers, isSure: readers.isSure && !personal } };
}

/** The most used first. Only a name that says that it sends is given a leg, which can only make verdicts stricter. */
function draftCommands(programs: ReadonlyMap<string, number>): Draft["commands"] {
  return [...programs]
    .filter(([program]) => canBeListed(program))
    .map(([program, runs]) => ({
      program,
      runs,
      sends: listWords(program).some((word) => SENDING_WORDS.includes(word)),
    }))
    .sort((a, b) => Number(b.sends) - Number(a.sends) || b.runs - a.runs)
    .slice(0, MAX_COMMANDS);
}

export function draftFrom(
  tools: Tools,
  { presets: given = [], programs = new Map(), personal = false }: DraftOptions,
): Draft {
  const fitting = findFittingPresets([...tools.keys()].sort());
  const presets = new Map([...given.map((name): [string, string[]] => [name, []]), ...fitting]);
  const covered = new Set([...fitting.values()].flat());
  const labels = [...tools]
    .filter(([name]) => !covered.has(name) && canBeListed(name))
    .map(([name, tool]) => [name, draftLabel(name, tool, personal)] as const);
  return {
    presets,
    labels: new Map(labels),
    commands: draftCommands(programs),
    personal,
    schema: existsSync(SCHEMA) ? SCHEMA : undefined,
  };
}

export function draftFromDefinitions(definitions: readonly ToolDefinition[]): Draft {
  return draftFrom(new Map(definitions.map((definition) => [definition.name, surveyDefinition(definition)])), {});
}
