import type { Footprint } from "../footprint.ts";
import { HIDDEN_FILES } from "../paths.ts";
import type { Scope } from "./scope.ts";

/** What a program's description can ask of the shell that is labelling it. Paths are as the command wrote them. */
export interface Shell {
  readonly footprint: Footprint;
  scope: Scope;
  /** The text on standard input, which may be or hold `UNKNOWN`. It is empty if nothing is piped in. */
  stdin: string;
  /** Each place that the path may be, resolved. */
  places(path: string): string[];
  /** The alternatives that braces in the text give. */
  expand(text: string): string[];
  read(path: string): void;
  write(path: string): void;
  /** Writes a file afresh. */
  replace(path: string): void;
  assign(name: string, value: string): void;
  variable(name: string): string;
  /** Runs a program, and gives its output. */
  run(words: readonly string[]): string;
  /** Runs shell code in this shell, and gives its output. */
  script(source: string): string;
  /** Runs something in a process of its own, whose folder and variables end with it. */
  apart<T>(action: () => T): T;
  /** The command does something that cannot be told from its words. */
  unknown(): void;
}

/** Records what a program does with these arguments. It gives its output where that is known and of use. */
export type Program = (args: readonly string[], shell: Shell) => string | void;

export type Programs = [names: string, program: Program][];

export function changeDirectory(path: string, shell: Shell): void {
  shell.scope = { ...shell.scope, directories: shell.places(path) };
}

export function isOutsideWorkspace({ scope, footprint }: Shell): boolean {
  return scope.directories.some((directory) => footprint.root.isOutside(directory));
}

/** Reads a folder with all that is in it, hidden files too. */
export function readTree(path: string, shell: Shell): void {
  shell.read(path);
  shell.read(`${path}/${HIDDEN_FILES}`);
}

const MOST_FILLED_IN = 1 << 16;

/** Runs a command once for a value, which stands wherever `mark` does, as `xargs -I` and `find -exec` do. */
export function runFilled(command: readonly string[], mark: string, value: string, shell: Shell): string {
  let size = 0;
  const words = command.map((word) => {
    const pieces = word.split(mark);
    size += (pieces.length - 1) * value.length;
    if (size > MOST_FILLED_IN) throw new Error("the command is too long once its files are filled in");
    return pieces.join(value);
  });
  return shell.apart(() => shell.run(words));
}
