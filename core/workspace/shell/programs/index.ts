import type { Program } from "../context.ts";
import { BUILTINS } from "./builtins.ts";
import { FILE_PROGRAMS } from "./files.ts";
import { gh } from "./gh.ts";
import { git } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { NETWORK_PROGRAMS } from "./network.ts";
import { PROJECT_PROGRAMS } from "./projects.ts";
import { SEARCH_PROGRAMS } from "./search.ts";
import { SERVICE_PROGRAMS } from "./services.ts";
import { TEXT_PROGRAMS } from "./text.ts";
import { WRAPPERS } from "./wrappers.ts";

const PROGRAMS = new Map<string, Program>([
  ["git", git],
  ["gh", gh],
]);

const GROUPS = [
  BUILTINS,
  FILE_PROGRAMS,
  TEXT_PROGRAMS,
  SEARCH_PROGRAMS,
  WRAPPERS,
  INTERPRETERS,
  NETWORK_PROGRAMS,
  SERVICE_PROGRAMS,
  PROJECT_PROGRAMS,
];
for (const [names, program] of GROUPS.flat()) for (const name of names.split(/\s+/)) PROGRAMS.set(name, program);

/** The description of a well-known program. */
export function findProgram(name: string): Program | undefined {
  return PROGRAMS.get(name) ?? PROGRAMS.get(name.replace(/(?<=^python|^pip|^pypy|^ruby|^perl|^php|^lua)[\d.]+$/, ""));
}
