import { findWritten } from "../../file-access.ts";
import { OBSCURED, UNKNOWN } from "../../paths.ts";
import { runWritten } from "../../running.ts";
import { judgeScript, type Language } from "../../scripts/judge.ts";
import { changeDirectory, runFilled, type Program, type Programs, type Shell } from "../context.ts";
import { runLocal } from "../local.ts";
import { Options } from "../options.ts";
import { runCmd, runPowerShellProgram } from "../powershell/script.ts";
import { newScope } from "../scope.ts";
import { BREAK } from "../words.ts";
import { turnsOnTracing } from "./builtins.ts";

/** Runs the words after any `NAME=value`. */
function runWith(words: readonly string[], shell: Shell): string {
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  for (const word of start < 0 ? words : words.slice(0, start)) {
    shell.assign(word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1));
  }
  return start < 0 ? "" : shell.run(words.slice(start));
}

/** A program that runs the command after its own options and `skipped` operands. */
function wrapper(flags: string, valued = "", skipped = 0): Program {
  const known = `${flags} ${valued}`;
  return (args, shell) => {
    const options = new Options(args, valued, true);
    // After an option that is not listed, the command could start at any word.
    if (!options.hasOnly(known)) return runLocal("./wrapper", args, shell);
    return shell.apart(() => runWith(options.operands.slice(skipped), shell));
  };
}

function runBash(source: string, args: readonly string[], shell: Shell): string {
  return shell.apart(() => {
    // A variable that was not exported is empty there, so keeping its value can only find more.
    const { variables, directories } = shell.scope;
    shell.scope = { ...newScope(directories), variables };
    const isMoved = /\bshift\b|\bset --/.test(source);
    args.slice(0, 10).forEach((value, nth) => shell.assign(String(nth), isMoved ? UNKNOWN + value : value));
    shell.assign("@", args.slice(1).join(BREAK));
    return shell.script(source);
  });
}

const MAX_SCRIPT_DEPTH = 4;
const scriptDepths = new WeakMap<Shell, number>();

/** Runs a script whose whole text the session wrote, and gives its output. Undefined for any other program. */
export function runStoredScript(
  path: string,
  args: readonly string[],
  shell: Shell,
  given?: Language | "bash",
): string | undefined {
  const [place = UNKNOWN, ...others] = path.includes("/") ? shell.places(path) : [];
  const file = place === UNKNOWN || others.length > 0 ? undefined : findWritten(shell.footprint, place);
  const depth = scriptDepths.get(shell) ?? 0;
  // A script of the session's own that uses the network, and whose text is no longer known, could go anywhere.
  if (file?.script && file.network && file.steered && file.text === undefined) shell.footprint.runUnseen();
  if (file?.text === undefined || depth === MAX_SCRIPT_DEPTH || place.endsWith(".ps1")) return undefined;
  const { text } = file;
  const [shebang = ""] = /^#!.*/.exec(text) ?? [];
  const language =
    given ??
    (/python/.test(shebang)
      ? "python"
      : /node|bun|deno/.test(shebang)
        ? "javascript"
        : /^$|sh\b/.test(shebang)
          ? "bash"
          : "other");
  scriptDepths.set(shell, depth + 1);
  // The write that gave this text may have failed, and left an earlier one.
  runWritten(shell.footprint, { ...file, readsSecret: undefined });
  const output = language === "bash" ? runBash(text, [path, ...args], shell) : judgeScript(language, text, args, shell);
  scriptDepths.set(shell, depth);
  return output ?? UNKNOWN;
}

/** Gives a script file to its interpreter. */
export function runFile([name = "", ...args]: readonly string[], shell: Shell, language: Language | "bash"): string {
  const path = /[/\\]/.test(name) ? name : `./${name}`;
  if (path.startsWith("/dev/"))
    return language === "bash" && path === "/dev/stdin" ? shell.script(shell.stdin) : (shell.unknown() ?? UNKNOWN);
  return (shell.knows(path) ? undefined : runStoredScript(path, args, shell, language)) ?? shell.run([path, ...args]);
}

const env: Program = (args, shell) => {
  const options = new Options(args, "-u --unset -C --chdir", true);
  if (!options.hasOnly("-i -0 -u --unset -C --chdir --ignore-environment")) shell.unknown();
  if (options.operands.every((word) => word.includes("="))) shell.footprint.readSecret();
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
  const input =
    options.has("-d --delimiter") || /["'\\]/.test(shell.stdin)
      ? `${shell.stdin.includes(OBSCURED) ? OBSCURED : UNKNOWN} ${shell.stdin.replaceAll(/["'\\]/g, "")}`
      : shell.stdin;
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
  shell.footprint.isTraced ||= turnsOnTracing(args.slice(0, args.length - options.operands.length));
  if (options.mayHave("--rcfile --init-file")) shell.unknown();
  if (first !== undefined && !options.has("-c -s")) return runFile(options.operands, shell, "bash");
  if (options.has("-c")) return runBash(first ?? "", rest, shell);
  // With no input it waits for commands, which are judged as they are typed.
  return runBash(shell.stdin, ["sh", ...options.operands], shell);
};

const source: Program = (args, shell) => {
  const [path = ""] = args;
  if (/(?:^|\/)(?:bin\/activate|\.nvm\/nvm\.sh|\.cargo\/env)$/.test(path)) return;
  // Loading settings into the environment shows none of them until something prints one.
  if (!/(?:^|\/)(?:\.env[\w.]*|\w+\.env)$/.test(path)) return runFile(args, shell, "bash");
  const file = findWritten(shell.footprint, shell.places(path)[0] ?? UNKNOWN);
  if (file?.steered) runWritten(shell.footprint, file);
};

/** It types its arguments into a terminal, or starts them as a command in one. */
const multiplexer: Program = (args, shell) => {
  const { operands } = new Options(args, "-t -s -n -c -F -S -E -L -x -y -X");
  const [action = "", ...words] = operands;
  if (/^(?:send|new|split|respawn|run|stuff)/.test(action))
    shell.apart(() => shell.script(words.filter((word) => !/^(?:Enter|C-\w)$/.test(word)).join(" ")));
  else if (args.some((word) => /^-\w*d\w*m/.test(word))) runLocal("./screen", args, shell);
  else if (action.startsWith("show-env")) shell.footprint.readSecret();
  else shell.footprint.readRepository();
};

/** Shells, and programs whose job is to run another. */
export const WRAPPERS: Programs = [
  ["sh bash zsh dash ksh ash fish", sh],
  ["pwsh powershell", runPowerShellProgram],
  ["cmd", runCmd],
  ["tmux screen", multiplexer],
  ["eval", (args, shell) => shell.script(args.join(" "))],
  ["trap", ([code = ""], shell) => void shell.apart(() => shell.script(code.startsWith("-") ? "" : code))],
  ["watch", (args, shell) => shell.apart(() => shell.script(new Options(args, "-n", true).operands.join(" ")))],
  ["source .", source],
  ["command builtin", (args, shell) => (/^-[vV]$/.test(args[0] ?? "") ? args[1] : shell.run(args))],
  ["env", env],
  // It shortens the output of any command, and has a few names of its own for them.
  [
    "rtk",
    ([first = "", ...rest], shell) =>
      shell.run(/^(?:proxy|err|test|summary)$/.test(first) ? rest : [first.replace(/^read$/, "cat"), ...rest]),
  ],
  ["xargs", xargs],
  ["sudo doas", wrapper("-E -H -n -k", "-u -g")],
  ["timeout gtimeout", wrapper("--foreground --preserve-status", "-s -k --signal --kill-after", 1)],
  ["nice", wrapper("", "-n")],
  ["stdbuf", wrapper("", "-i -o -e")],
  ["exec nohup time setsid busybox cross-env xvfb-run pkexec caffeinate unbuffer chronic winpty", wrapper("-p -v -a")],
];
