import { UNKNOWN } from "../../paths.ts";
import { changeDirectory, runFilled, type Program, type Programs, type Shell } from "../context.ts";
import { Options } from "../options.ts";
import { newScope } from "../scope.ts";

/** Runs the words after any `NAME=value`. */
function runWith(words: readonly string[], shell: Shell): string {
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  for (const word of start < 0 ? words : words.slice(0, start)) {
    shell.assign(word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1));
  }
  return start < 0 ? "" : shell.run(words.slice(start));
}

/** A program that runs the command after its own options and `skipped` operands. Any other option is not known. */
export function wrapper(flags: string, valued = "", skipped = 0): Program {
  const known = `${flags} ${valued}`;
  return (args, shell) => {
    const options = new Options(args, valued, true);
    if (!options.hasOnly(known)) shell.unknown();
    return shell.apart(() => runWith(options.operands.slice(skipped), shell));
  };
}

/** Runs a script file, which is known only if the policy file labels it. */
export function runFile([path = "", ...args]: readonly string[], shell: Shell): string {
  return shell.run([path.includes("/") ? path : `./${path}`, ...args]);
}

const env: Program = (args, shell) => {
  const options = new Options(args, "-u --unset -C --chdir", true);
  if (!options.hasOnly("-i -0 -u --unset -C --chdir --ignore-environment")) shell.unknown();
  if (options.operands.every((word) => word.includes("="))) shell.footprint.light("private");
  return shell.apart(() => {
    for (const directory of options.values("-C --chdir")) changeDirectory(directory, shell);
    return runWith(options.operands, shell);
  });
};

const XARGS_VALUES = "-I -n -P -L -d -s -E --max-args --max-procs --delimiter";

const xargs: Program = (args, shell) => {
  const options = new Options(args, XARGS_VALUES, true);
  if (!options.hasOnly(`${XARGS_VALUES} -0 -r -t --null --no-run-if-empty`)) shell.unknown();
  const command = options.operands.length > 0 ? options.operands : ["echo"];
  const [mark] = options.values("-I");
  // It takes quotes off, and splits where it is told to.
  const input = options.has("-d --delimiter") || /["'\\]/.test(shell.stdin) ? UNKNOWN : shell.stdin;
  if (mark)
    return input
      .split("\n")
      .map((line) => runFilled(command, mark, line, shell))
      .join("\n");
  return shell.apart(() => shell.run([...command, ...input.split(/\s+/).filter((word) => word !== "")]));
};

const sh: Program = (args, shell) => {
  const options = new Options(args, "-o -O", true);
  const [first, ...rest] = options.operands;
  if (options.has("--version")) return undefined;
  // A check of syntax runs nothing, and quotes the lines that are wrong.
  if (options.has("-n") && !options.has("-i") && !args.includes("+n")) return shell.read(first ?? "-");
  if (!options.hasOnly("-c -l -e -u -x -v -s -i -o --login --noprofile --norc")) shell.unknown();
  if (first !== undefined && !options.has("-c -s")) return runFile(options.operands, shell);
  return shell.apart(() => {
    // Only exported variables reach it, so each is either its value here or the environment's.
    const inherited = [...shell.scope.variables.keys()].filter((name) => !/[A-Z]/.test(name));
    shell.scope = newScope(shell.scope.directories);
    for (const name of inherited) shell.assign(name, UNKNOWN);
    rest
      .slice(0, 10)
      .forEach((value, nth) => shell.assign(String(nth), /\bshift\b|\bset\b/.test(first ?? "") ? UNKNOWN : value));
    return shell.script(options.has("-c") ? (first ?? "") : shell.stdin || UNKNOWN);
  });
};

const source: Program = (args, shell) => {
  const [path = ""] = args;
  if (/(?:^|\/)(?:bin\/activate|\.nvm\/nvm\.sh|\.cargo\/env)$/.test(path)) return;
  // Loading settings into the environment reads them. It is not taken for running a script.
  if (/(?:^|\/)\.env[\w.]*$/.test(path)) shell.read(path);
  else runFile(args, shell);
};

/** Shells, and programs whose job is to run another. */
export const WRAPPERS: Programs = [
  ["sh bash zsh dash ksh", sh],
  ["eval", (args, shell) => shell.script(args.join(" "))],
  ["trap", ([code = ""], shell) => void shell.apart(() => shell.script(code.startsWith("-") ? "" : code))],
  ["watch", (args, shell) => shell.apart(() => shell.script(new Options(args, "-n", true).operands.join(" ")))],
  ["source .", source],
  ["command builtin", (args, shell) => (/^-[vV]$/.test(args[0] ?? "") ? undefined : shell.run(args))],
  ["env", env],
  ["xargs", xargs],
  ["sudo doas", wrapper("-E -H -n -k", "-u -g")],
  ["timeout gtimeout", wrapper("--foreground --preserve-status", "-s -k --signal --kill-after", 1)],
  ["nice", wrapper("", "-n")],
  ["stdbuf", wrapper("", "-i -o -e")],
  ["exec nohup time setsid busybox cross-env xvfb-run", wrapper("-p -v -a")],
];
