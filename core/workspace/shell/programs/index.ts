import type { Program } from "../context.ts";
import { BUILTINS } from "./builtins.ts";
import { FILE_PROGRAMS } from "./files.ts";
import { gh } from "./gh.ts";
import { git } from "./git.ts";
import { NETWORK_PROGRAMS } from "./network.ts";
import { PROJECT_PROGRAMS } from "./projects.ts";
import { SEARCH_PROGRAMS } from "./search.ts";
import { TEXT_PROGRAMS } from "./text.ts";
import { WRAPPERS } from "./wrappers.ts";

/** Every program that is known, by name. Any other is private and outbound. */
export const PROGRAMS = new Map<string, Program>([
  ["git", git],
  ["gh", gh],
]);

for (const group of [
  BUILTINS,
  FILE_PROGRAMS,
  TEXT_PROGRAMS,
  SEARCH_PROGRAMS,
  WRAPPERS,
  NETWORK_PROGRAMS,
  PROJECT_PROGRAMS,
]) {
  for (const [names, program] of group) for (const name of names.split(/\s+/)) PROGRAMS.set(name, program);
}
