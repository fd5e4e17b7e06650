import { compileTrusted, type IsTrusted } from "../net/trusted.ts";
import { legsFrom, type Legs } from "../legs.ts";
import type { Layer } from "../policy-file/schema.ts";
import { compileToolTable } from "./servers.ts";
import { compileWorkspace } from "../workspace/workspace.ts";
import type { Workspace } from "../workspace/effects.ts";
import type { Label } from "./label.ts";

export interface Case {
  label: Label;
  legs: Legs;
  isPreset: boolean;
}

/** The part of a policy file that says what tools are. */
export interface Labels {
  /** Each name or glob with its cases, after `extends`. */
  tools: ReadonlyMap<string, readonly Case[]>;
  findCases(tool: string): readonly Case[] | undefined;
  trusted: readonly string[];
  isTrusted: IsTrusted;
  workspace: Workspace;
  /** A coding agent's preset is in use. See `Layer`. */
  asksFirst: boolean;
}

export function compileCase(label: Label, isPreset = false): Case {
  return { label, legs: legsFrom(label.legs), isPreset };
}

/** `files` come in the order that they apply: a later file's entry replaces an earlier one of the same name. */
export function compileLabels(files: readonly Layer[], paths: readonly string[]): Labels {
  const tools = new Map<string, Case[]>();
  for (const file of files) {
    for (const [name, labels] of Object.entries(file.tools ?? {})) {
      tools.delete(name);
      tools.set(
        name,
        [labels].flat().map((label) => compileCase(label, file.isPreset)),
      );
    }
  }
  const trusted = files.flatMap((file) => file.trusted ?? []);
  return {
    tools,
    findCases: compileToolTable(tools, files),
    trusted,
    isTrusted: compileTrusted(trusted),
    workspace: compileWorkspace(files, paths),
    asksFirst: files.some((file) => file.asksFirst),
  };
}
