import type { PolicyFile } from "../../../core/index.ts";
import { isObject, parsePath, valuesAt, type JsonObject } from "../../../core/json.ts";
import { Problem } from "../../problem.ts";

/** The arguments that a tool's verdict depends on, each as a path. */
export interface Watched {
  /** Those that conditions read. A condition expects one value, where a destination may be a list. */
  tested: string[][];
  all: string[][];
}

const ARGUMENT = /\bargs((?:\.\w+\b(?!\()|\[\\?["'][^"'\\]+\\?["']\])+)/g;

/** The arguments that the conditions in some text read. */
export function argumentsRead(conditions: string): string[][] {
  return Array.from(conditions.matchAll(ARGUMENT), ([, path = ""]) => path.split(/[.[\]"'\\]+/).filter(Boolean));
}

export function watchedOf({ labels, entries }: PolicyFile, tool: string): Watched {
  const own = labels.tools.get(tool)?.map(({ label }) => label) ?? [];
  const policies = entries.map((entry) => JSON.stringify(entry));
  const concerned = policies.filter((policy) => !/\btool ?==/.test(policy) || policy.includes(tool));
  const tested = argumentsRead([...own.map(({ when }) => when), ...concerned].join(" "));
  const named = own.flatMap(({ destinations = [], targets = [], typed = [] }) => [
    ...destinations,
    ...targets,
    ...typed,
  ]);
  return { tested, all: [...tested, ...named.map(parsePath)] };
}

/** Many servers bind a field to a name whatever its case, spacing and separators. */
function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .toUpperCase()
    .replaceAll(/[\s\p{Cc}_.[\]-]/gu, "");
}

/** Throws a `Problem` if a server could take some other argument for one that is watched. */
export function refuseLookAlikes(args: JsonObject, paths: readonly string[][]): void {
  for (const path of paths) {
    path.forEach((name, depth) => {
      const spellings = [foldName(name), foldName(path.slice(depth).join("."))];
      const isWatched = (key: string): boolean => paths.some((other) => other[depth] === key);
      for (const holder of name === "*" ? [] : valuesAt(args, path.slice(0, depth)).filter(isObject)) {
        const alike = Object.keys(holder).find((key) => !isWatched(key) && spellings.includes(foldName(key)));
        if (alike === undefined) continue;
        throw new Problem(
          400,
          `A server could read "${alike}" as "${path.join(".")}". Spell it as the policy file does.`,
        );
      }
    });
  }
}
