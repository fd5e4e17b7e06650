import type { PolicyFile } from "../../../core/index.ts";
import { parsePath, type JsonObject } from "../../../core/json.ts";
import { findLookAlike } from "../../../core/labels/look-alikes.ts";
import { Problem } from "../../problem.ts";

/** The arguments that a tool's verdict depends on, each as a path. */
export interface Watched {
  /** Those that conditions read. A condition expects one value, where a destination may be a list. */
  tested: string[][];
  all: string[][];
  /** The tool's own label reads `url`. */
  labelReadsUrl: boolean;
}

const ARGUMENT = /\bargs((?:\.\w+\b(?!\()|\[\\?["'][^"'\\]+\\?["']\])*)/g;

/** The arguments that the conditions in some text read. One that takes `args` whole reads `*`. */
export function argumentsRead(conditions: string): string[][] {
  return Array.from(conditions.matchAll(ARGUMENT), ([, path]) => (path || "*").split(/[.[\]"'\\]+/).filter(Boolean));
}

export function watchedOf({ labels, entries }: PolicyFile, tool: string): Watched {
  const own = labels.tools.get(tool)?.map(({ label }) => label) ?? [];
  const policies = entries.map((entry) => JSON.stringify(entry));
  const concerned = policies.filter((policy) => !/\btool ?==/.test(policy) || policy.includes(tool));
  const cased = argumentsRead(own.map(({ when }) => when).join(" "));
  const tested = [...cased, ...argumentsRead(concerned.join(" "))];
  const named = own.flatMap(({ destinations = [], targets = [], typed = [] }) => [
    ...destinations,
    ...targets,
    ...typed,
  ]);
  const paths = named.map(parsePath);
  return { tested, all: [...tested, ...paths], labelReadsUrl: [...cased, ...paths].some(([name]) => name === "url") };
}

export function reads({ all }: Watched, argument: string | undefined): boolean {
  const name = argument?.toLowerCase();
  return name !== undefined && all.some(([first]) => first === "*" || first?.toLowerCase() === name);
}

/** Throws a `Problem` if a server could take some other argument for one that is watched. */
export function refuseLookAlikes(args: JsonObject, paths: readonly string[][]): void {
  const alike = findLookAlike(args, paths);
  if (!alike) return;
  const { key, path } = alike;
  throw new Problem(400, `A server could read "${key}" as "${path.join(".")}". Spell it as the policy file does.`);
}
