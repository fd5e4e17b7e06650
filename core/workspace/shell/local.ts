import { findWritten, makeTemporary } from "../file-access.ts";
import { fingerprint, onlyOutsiderNamed, wasGiven } from "../memory.ts";
import { hashWords, hasName } from "../names.ts";
import { UNKNOWN, baseName } from "../paths.ts";
import { isProjectName, postTo } from "../repository.ts";
import { runProject, runWritten } from "../running.ts";
import { checkAims } from "./aims.ts";
import { isSendingName } from "./sending.ts";
import { nameSubcommand, type Shell } from "./context.ts";
import { checkGuardWords, mentionPath } from "./mentions.ts";
import { toSet } from "./options.ts";

/** Programs whose names are also common sub-commands, so that in `tool find x` the second word starts no command. */
const COMMON_WORDS = `test set env export read find diff history host http https time watch type file sort join date id kill wait
  exit sync clear jobs source command exec eval local bundle coverage make next patch zip tree link install more less split
  y n q . true false yes help dir start call ping mail open expand fold fmt column paste mix just go gem dart swift free op task just
  screen security pass vault rails basename arch cal tee cut shift which less bat patch touch tar turbo`;
const COULD_BE_REMOTE = "cp mv ln rm ls cat head tail mkdir rmdir stat du df dd chmod tr print ps";
/** These load credentials into a program's environment, and show none. */
const LOADS_SETTINGS = /^--(?:env-file|dotenv|envfile)(?:=|$)/;

/** How a database's client is told to run a shell command. */
const SHELL_ESCAPE = /^(?:\\!|\.(?:shell|system) )(.+)/s;
const NAMES_SHELL = /^(?:init|activate|hook|completions?) (?:bash|zsh|fish|pwsh|powershell)$/;

export function asksVersion(args: readonly string[]): boolean {
  return args.length === 1 && toSet("--version -version -v -V --help -h version help").has(args[0] as string);
}

/** Whether the word could start a command of its own, with `next` after it. */
function startsCommand(word: string, next: string | undefined, shell: Shell): boolean {
  if (toSet("go make env").has(word))
    return /^(?:test|build|run|get|install|\w+=.*)$/.test(next ?? "") || (word === "env" && !next);
  return !toSet(COMMON_WORDS).has(word) && shell.knows(word.replace(/^(?:\/usr)?(?:\/local)?\/bin\//, ""));
}

/** Where a command begins among the arguments of a program that may be a wrapper for it, or -1. */
function findWrapped(args: readonly string[], shell: Shell): number {
  // In `--language python --fast`, the name is an option's value, and in `init bash` a sub-command's.
  const isValue = (at: number): boolean =>
    (/^--\w/.test(args[at - 1] ?? "") || NAMES_SHELL.test(`${args[at - 1]} ${args[at]}`)) &&
    /^(?:--|$)/.test(args[at + 1] ?? "");
  const known = args.findIndex((word, at) => !isValue(at) && startsCommand(word, args[at + 1], shell));
  const afterDashes = args.indexOf("--") + 1;
  if (afterDashes > 0 && (known < 0 || afterDashes < known) && /^[\w./~]/.test(args[afterDashes] ?? ""))
    return afterDashes;
  return known;
}

/** Follows the commands in a wrapper's arguments, as words or as one string. Gives the arguments that are left. */
export function runWrapped(args: readonly string[], shell: Shell): readonly string[] {
  const start = findWrapped(args, shell);
  const own = (start < 0 ? args : args.slice(0, start)).filter((word) => {
    const escaped = SHELL_ESCAPE.exec(word)?.[1];
    if (escaped !== undefined) shell.apart(() => shell.script(escaped));
    const [first = "", second] = word.split(" ", 2);
    const isScript = second !== undefined && startsCommand(first, second, shell) && !/[a-z]{2}[.,] [A-Za-z]/.test(word);
    if (isScript) shell.apart(() => shell.script(word));
    return !isScript;
  });
  if (start < 0) return own;
  shell.apart(() => shell.run(args.slice(start)));
  // In `tool cp file s3://bucket`, the word may be the tool's own sub-command after all.
  if (toSet(COULD_BE_REMOTE).has(args[start] as string)) checkAims(args.slice(start), shell, true);
  return own;
}

/** What any program that is not followed in detail may do: print the files that it is given, and run the project. */
export function useArguments(args: readonly string[], shell: Shell, isKnownTool: boolean): void {
  const { footprint } = shell;
  checkAims(args, shell, !isKnownTool);
  for (const [at, word] of args.entries()) {
    if (/\s/.test(word) || LOADS_SETTINGS.test(word) || /^--(?:env-file|dotenv)$/.test(args[at - 1] ?? "")) continue;
    const path = word.replace(/^-[\w-]+=/, "");
    mentionPath(path, isKnownTool ? "read" : "write", shell);
    // It may be where the program puts its output, which the agent will then read.
    if (/^[/~]/.test(path)) for (const place of shell.places(path)) makeTemporary(footprint, place);
    if (/^[^-].*\w\.\w+$/.test(path)) footprint.readRepository();
  }
  runProject(footprint, shell.scope.directories);
  footprint.show("composed");
}

/** Runs a file as a program. What the session wrote there, or what an outsider did, decides what it can do. */
function checkProgramFile(path: string, shell: Shell): void {
  for (const place of shell.places(path)) {
    const file = findWritten(shell.footprint, place);
    if (file) runWritten(shell.footprint, file);
  }
}

/** `eval "$(tool init)"` sets the shell up for a tool, and is no more than running that tool. */
export function printShellSetup(args: readonly string[]): string | undefined {
  return /^(?:init|activate|shellenv|hook|completions?|-s)(?: [-\w./~\\:]{1,200}){0,4}$/.test(args.join(" "))
    ? "true"
    : undefined;
}

/**
 * Whether this is `tool send NAME`, after the session made that name with `tool add NAME` or its like. The message then
 * goes no further than the words of that earlier command did. An outsider could order an `add` that fails, to a tool
 * whose `send` takes a file, so after untrusted text only a tool that the user or the project chose can make a name.
 */
function talksToOwnName(program: string, [action = "", name]: readonly string[], { footprint }: Shell): boolean {
  if (name === undefined || !/^\w[\w/-]*$/.test(name)) return false;
  const key = `made ${program} ${baseName(name)}`;
  const isChosen =
    !footprint.isSteered ||
    (hasName(footprint.memory.ownWords, program) && !wasGiven(footprint.memory, `ran ${program}`));
  if (isChosen && /^(?:add|new|create|start|spawn)$/.test(action)) (footprint.note.given ??= []).push(fingerprint(key));
  return action === "send" && wasGiven(footprint.memory, key);
}

/** A program that has run is not an outsider's choice if one names it later. */
function noteProgram(name: string, { footprint }: Shell): void {
  const { memory, isSteered } = footprint;
  // A name with a dot would from then on pass for a host that the user chose.
  if (hasName(memory.ownWords, name) || (isSteered && name.includes("."))) return;
  (footprint.note.ownWords ??= []).push(...hashWords(name));
  if (isSteered) (footprint.note.given ??= []).push(fingerprint(`ran ${name}`));
}

/** Runs a program that nothing describes. `program` is its name, or its path. */
export function runLocal(program: string, args: readonly string[], shell: Shell): string | void {
  const { footprint } = shell;
  const name = baseName(program);
  const own = runWrapped(args, shell);
  if (!name.includes(UNKNOWN) && footprint.program === name) (footprint.note.unknown ??= []).push(program);
  if (shell.appliesPolicyToUnknown()) return;
  if (name.includes(UNKNOWN)) return shell.unknown();
  checkGuardWords([program, ...args].join(" "), shell);
  if (program.includes("/")) checkProgramFile(program, shell);
  if (asksVersion(args) || (args.at(-1) === "--help" && !args.at(-2)?.startsWith("-"))) return;

  const isProjects = program.startsWith("./") || isProjectName(footprint, name);
  const isLured = !isProjects && onlyOutsiderNamed(footprint.memory, name) && !findWritten(footprint, program);
  const actions = own
    .filter((word, at) => /^[a-z][\w:-]*$/i.test(word) && !/^-(?!-$)/.test(own[at - 1] ?? ""))
    .slice(0, 3);
  const action = talksToOwnName(name, own, shell) ? undefined : actions.find(isSendingName);
  nameSubcommand(action, shell);
  // Backticks in a double-quoted sentence run a word or a setting's name, by mistake and with nothing to send.
  const isStrayWord =
    shell.isSubstitution &&
    shell.stdin === "" &&
    (args.length === 0 || /^[\w-]+\./.test(program)) &&
    !program.includes("/");
  // A bare `push` goes where the project has set it to, as git's does.
  if (action === "push" && !isLured && args.at(-1) === action) postTo(footprint, undefined, []);
  else if (!isStrayWord && (isLured || action !== undefined || isSendingName(name))) footprint.runUnseen();
  else noteProgram(name, shell);
  footprint.readRepository();
  useArguments(own, shell, false);
  return printShellSetup(own);
}
