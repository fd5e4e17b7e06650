import { UNKNOWN } from "../../paths.ts";
import { judgeScript, type Language } from "../../scripts/judge.ts";
import type { Program, Programs, Shell } from "../context.ts";
import { asksVersion } from "../local.ts";
import { Options, toSet } from "../options.ts";
import { isSendingName } from "../sending.ts";
import { builder, task } from "./building.ts";
import { runFile } from "./wrappers.ts";

/** Runs the code of an option such as `-e`, or else a file, or else standard input. */
function runCode(
  language: Language,
  code: readonly string[],
  operands: readonly string[],
  shell: Shell,
): string | void {
  const [path = "-", ...args] = operands;
  if (code.length > 0) return judgeScript(language, code.join("\n"), operands, shell);
  if (path !== "-" && !path.startsWith("/dev/")) return runFile(operands, shell, language);
  // With no input it waits for code to be typed, which later calls could do unseen.
  return judgeScript(language, (path.startsWith("/dev/fd/") ? "" : shell.stdin) || UNKNOWN, args, shell);
}

/** A port, a folder of the project, and this machine's own address. */
const SERVES_PROJECT = /^(?: \d+| (?:-d|--directory) \w[\w/-]*| (?:-b|--bind) (?:127\.0\.0\.1|localhost))*$/;

const python: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  // Whatever follows -c or -m is the script's, and not Python's.
  const last = args.findIndex((word, at) => /^-\w*[cm]$/.test(args[at - 1] ?? "") || /^-[cm]./.test(word));
  const words = last < 0 ? args : [...args.slice(0, last + 1), "--", ...args.slice(last + 1)];
  const options = new Options(words, "-c -m -W -X", true);
  const [module] = options.values("-m");
  const operands = options.operands.filter((word) => word !== "--");
  if (module === undefined) {
    const isTasks = /(?:^|\/)(?:manage|setup)\.py$/.test(operands[0] ?? "") && !options.has("-c");
    if (!isTasks) return runCode("python", options.values("-c"), operands, shell);
    const [, command = "", ...rest] = operands;
    if (command === "shell")
      return runCode("python", new Options(rest, "-c --command").values("-c --command"), [], shell);
    return task((command === "test" ? undefined : operands.find(isSendingName)) ?? command, rest, shell);
  }
  if (module === "timeit") {
    const timing = new Options(operands, "-s --setup -n --number -r --repeat -u --unit");
    return runCode("python", [...timing.values("-s --setup"), ...timing.operands], [], shell);
  }
  if (module === "json.tool") return void shell.run(["cat", ...operands]);
  if (toSet("unittest venv build compileall py_compile doctest").has(module)) return builder(operands, shell);
  if (
    /^(?:http\.server|smtplib|ftplib|telnetlib|webbrowser|pdb|code)$/.test(module) &&
    !SERVES_PROJECT.test(operands.map((word) => ` ${word}`).join(""))
  )
    return shell.unknown();
  return shell.run([module.replaceAll("_", "-"), ...operands]);
};

const NODE_VALUES =
  "-e --eval -p --print -r --require --import --loader --experimental-loader --env-file --input-type -C";

export const javascript: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  const options = new Options(
    args.map((word) => (word === "-pe" ? "-p" : word)),
    NODE_VALUES,
    true,
  );
  for (const module of options.values("-r --require --import --loader --experimental-loader")) {
    if (module.startsWith("data:")) shell.unknown();
    else if (/^[./]/.test(module)) runFile([module], shell, "javascript");
  }
  const code = options.values("-e --eval -p --print");
  if (code.length === 0 && options.has("--test --check -c")) return builder(options.operands, shell);
  if (options.has("--run")) return task(options.operands[0] ?? "", options.operands.slice(1), shell);
  // The script can print whatever the file sets.
  if (options.has("--env-file") && code.length > 0) shell.footprint.mayReadSecret = true;
  return runCode("javascript", code, options.operands, shell);
};

const deno: Program = ([command = "", ...rest], shell) => {
  const { operands } = new Options(rest, "", true);
  if (command === "eval") return runCode("javascript", operands.slice(0, 1), operands.slice(1), shell);
  if (command === "run" && !/^\w+:/.test(operands[0] ?? "")) return runCode("javascript", [], operands, shell);
  if (operands.some((word) => /^(?:npm|jsr):/.test(word))) return shell.run(["npx", ...operands]);
  return task(command === "task" ? (operands[0] ?? "") : command, rest, shell);
};

/** Substitutions that run no code: none has the `e` flag, or code inside its pattern or replacement. */
const ONLY_SUBSTITUTES =
  /^(?!.*(?:@\{|\$\{\s*\\|\(\?\??\{))(?:\s*s([/|#!~])(?:(?!\1)[^\\]|\\.)*\1(?:(?!\1)[^\\]|\\.)*\1[gimsx]*\s*(?:;|$))+\s*$/s;
const MAX_SUBSTITUTIONS_LENGTH = 8192;

/** An interpreter with no parser here. `inline` are its options that take code. */
function interpreter(inline: string): Program {
  return (args, shell) => {
    if (asksVersion(args)) return undefined;
    const words = args.map((word) => word.replace(/^(-\w*i)\.\w+$/, "$1"));
    const options = new Options(words, `${inline} -r -M -I -d -cp`, true);
    const { operands } = options;
    const code = options.values(inline);
    const script = code.join(";");
    if (code.length === 0 && operands[0] === "artisan" && operands[1] === "tinker")
      return runCode("other", new Options(operands, "--execute").values("--execute"), [], shell);
    if (code.length === 0 && (options.has("-c -l") || operands[0] === "artisan")) return builder(operands, shell);
    if (script.length > MAX_SUBSTITUTIONS_LENGTH || script.includes(UNKNOWN) || !ONLY_SUBSTITUTES.test(script)) {
      const modules = code.length > 0 ? options.values("-r -M").map((name) => `require("${name}")`) : [];
      return runCode("other", [...modules, ...code], operands, shell);
    }
    for (const path of operands) {
      if (options.has("-i")) shell.write(path, script);
      else shell.read(path);
    }
  };
}

export const INTERPRETERS: Programs = [
  ["python py pypy", python],
  ["node nodejs tsx ts-node", javascript],
  ["deno", deno],
  ["ruby perl lua luajit Rscript julia osascript groovy elixir tclsh expect", interpreter("-e -E")],
  ["php", interpreter("-r -R -B")],
];
