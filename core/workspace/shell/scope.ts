import type { SyntaxNode } from "unbash";
import { UNKNOWN } from "../paths.ts";

const MOST_DIRECTORIES = 8;

/** What is known of a shell's state at one point of a script. Its parts are replaced, never changed. */
export interface Scope {
  /** Every folder that it may be in, resolved. */
  directories: readonly string[];
  /** A variable that is not here comes from the environment. */
  variables: ReadonlyMap<string, string>;
  functions: ReadonlyMap<string, SyntaxNode>;
}

const NOTHING = new Map<string, never>();

export function newScope(directories: readonly string[]): Scope {
  return { directories, variables: NOTHING, functions: NOTHING };
}

/** What is known after code that led from `before` to `after` may or may not have run. */
export function either(before: Scope, after: Scope): Scope {
  if (before === after) return before;
  const directories = [...new Set([...before.directories, ...after.directories])];
  const variables = new Map(before.variables);
  for (const [name, value] of after.variables) {
    // A name in capitals that was not set before may still hold what the environment gave it.
    if (variables.get(name) !== value && (variables.has(name) || !/[A-Z]/.test(name))) variables.set(name, UNKNOWN);
  }
  return {
    directories: directories.length > MOST_DIRECTORIES ? [UNKNOWN] : directories,
    variables,
    functions: before.functions,
  };
}
