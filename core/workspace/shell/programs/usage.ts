import type { Program, Shell } from "../context.ts";
import { Options } from "../options.ts";

/** How a program takes its arguments. Each of the first four is a list of options. */
export interface Usage {
  /** They take a value that is no file. */
  valued?: string;
  /** Their value is a file that is read. */
  reads?: string;
  /** Their value is a file that is written. */
  writes?: string;
  /** They run other programs, or take the names of files from elsewhere. */
  runs?: string;
  /** What it does to the files that its operands name. */
  operands?: "reads" | "writes" | "reads, then writes";
}

/** Gives a function that records what the usage says, and leaves the rest to its caller. */
export function compileUsage(usage: Usage): (args: readonly string[], shell: Shell) => Options {
  const { valued = "", reads = "", writes = "", runs, operands } = usage;
  const withValues = `${valued} ${reads} ${writes}`;
  return (args, shell) => {
    const options = new Options(args, withValues);
    if (runs && options.mayHave(runs)) shell.unknown();
    if (reads) for (const path of options.values(reads)) shell.read(path);
    if (writes) for (const path of options.values(writes)) shell.write(path);
    for (const [nth, path] of operands ? options.operands.entries() : []) {
      if (operands === "reads" || (operands !== "writes" && nth === 0)) shell.read(path);
      else shell.write(path);
    }
    return options;
  };
}

export function usedAs(usage: Usage): Program {
  const record = compileUsage(usage);
  return (args, shell) => void record(args, shell);
}

/** A program that passes on some of the lines that it is given, so that a list of files stays one. */
export function filter(usage: Usage): Program {
  const record = compileUsage({ ...usage, operands: usage.operands ?? "reads" });
  return (args, shell) => (record(args, shell).operands.length === 0 ? shell.stdin : undefined);
}
