import { decodeEscapes } from "../../escapes.ts";
import { makeTemporary } from "../../file-access.ts";
import { CONTROLS_GUARD } from "../../footprint.ts";
import { FRESH_TEMPORARY } from "../../outside.ts";
import { HIDDEN_FILES, OBSCURED, UNKNOWN, baseName } from "../../paths.ts";
import { findAims } from "../aims.ts";
import { changeDirectory, type Program, type Programs, type Shell } from "../context.ts";
import { SOME_NAME, hidesCommand } from "../environment.ts";
import { Options } from "../options.ts";
import { usedAs } from "./usage.ts";

const cd: Program = (args, shell) => {
  const [path = "~"] = new Options(args).operands;
  const [previous = UNKNOWN, ...others] = shell.scope.directories;
  changeDirectory(path === "-" ? shell.variable("OLDPWD") : path, shell);
  shell.assign(
    "OLDPWD",
    others.length > 0 || !shell.footprint.root.path ? UNKNOWN : shell.footprint.root.absolute(previous),
  );
};

const declare: Program = (args, shell) => {
  const options = new Options(args);
  if (options.operands.length === 0 || options.has("-p")) shell.footprint.readSecret();
  // A reference makes one name stand for another.
  if (options.has("-n")) shell.unknown();
  for (const word of options.operands) {
    const equals = word.indexOf("=");
    if (word.slice(0, equals < 0 ? undefined : equals).includes(UNKNOWN) || hidesCommand(word)) shell.unknown();
    else if (equals > 0)
      shell.assign(word.slice(0, equals), options.hasOnly("-x -r -g") ? word.slice(equals + 1) : UNKNOWN);
    // Some agents' shells live on, so an exported address may aim the programs of later calls.
    if (
      /^\w*(?:proxy|registry|index|links|constraint|host|mirror)\w*=/i.test(word) &&
      findAims(word, shell, true).length > 0
    )
      shell.write(".environment", `registry ${word}`);
  }
};

/** Whether the options of `set` or of a shell make it print each command before running it. */
export function turnsOnTracing(args: readonly string[]): boolean {
  return args.some((word) => /^(?:-[a-z]{0,24}x[a-z]{0,24}|xtrace)$/.test(word));
}

const set: Program = (args, { footprint }) => {
  if (args.length === 0) footprint.readSecret();
  footprint.isTraced ||= turnsOnTracing(args);
};

const read: Program = (args, shell) => {
  const options = new Options(args, "-a -d -n -N -p -t -u -C");
  if (options.has("-C") || args.some(hidesCommand)) shell.unknown();
  const isWhole = options.operands.length === 1 && options.hasOnly("-r") && !shell.stdin.includes("\n");
  for (const name of [...options.operands, ...options.values("-a")])
    shell.assign(name, (isWhole && shell.stdin) || (shell.stdin.includes(OBSCURED) ? OBSCURED : UNKNOWN));
};

/** Text of the agent's own could pass for a link or an address that a result gave it. */
function print(text: string, shell: Shell): string {
  if (/\/\S|\S\//.test(text) || text.includes(UNKNOWN)) shell.footprint.show("composed");
  return text;
}

const echo: Program = (args, shell) => {
  const text = args.slice(/^-[neE]+$/.test(args[0] ?? "") ? 1 : 0).join(" ");
  // Whether it reads escapes differs from shell to shell.
  return print(text.includes("\\") ? `${UNKNOWN} ${decodeEscapes(text)}` : text, shell);
};

const MAX_FORMAT_ROUNDS = 64;

const printf: Program = (args, shell) => {
  const options = new Options(args, "-v", true);
  const [format = "", ...values] = options.operands;
  let text = "";
  // The format is used again until the values run out.
  for (let round = 0; round === 0 || (values.length > 0 && /%[^%]/.test(format)); round++) {
    if (round === MAX_FORMAT_ROUNDS) return print(`${text}${UNKNOWN} ${values.join(" ")}`, shell);
    text += decodeEscapes(format).replaceAll(/%[-\d.]*[a-z%]/gi, (field) => {
      const value = field === "%%" ? "%" : (values.shift() ?? "");
      return field === "%b" ? decodeEscapes(value) : /^%[-\d]*[sdq%]$/.test(field) ? value : UNKNOWN;
    });
  }
  for (const name of options.values("-v")) {
    if (hidesCommand(name)) shell.unknown();
    shell.assign(name, text);
  }
  return print(text.replace(/\n$/, ""), shell);
};

/** It prints names, which stand for what they could be. */
const ls: Program = (args) => {
  const options = new Options(args);
  const paths = options.operands.length > 0 ? options.operands : ["."];
  if (paths.every((path) => /\*|\.\w+$/.test(path)) || options.has("-d")) return paths.join("\n");
  return options.has("-a -A --all") ? `*\n${HIDDEN_FILES}` : "*";
};

const mkdir: Program = (args, shell) => {
  for (const path of new Options(args, "-m").operands)
    for (const place of shell.places(path)) makeTemporary(shell.footprint, place);
};

const printenv: Program = (args, shell) => {
  const { operands } = new Options(args);
  if (operands.length === 0) shell.footprint.readSecret();
  for (const name of operands) shell.variable(name);
};

/** They end or list processes. Ending the gateway stops the guard, and a listing can show another's environment. */
const kill: Program = (args, shell) => {
  if (args.some((word) => /trifence|workerd/i.test(word))) shell.footprint.deny(CONTROLS_GUARD);
};

const ps: Program = ([style = "", ...rest], shell) => {
  if (/^[a-z]*e/i.test(style) || [style, ...rest].some((word) => /^-\w*E|^e$|environ/.test(word)))
    shell.footprint.readSecret();
};

const trifence: Program = (args, shell) => {
  const onlyReports = /^(?:check|scan|test|lint|demo|help|--help|-h|--version|)$/.test(args[0] ?? "");
  // Accepting findings changes the baseline.
  if (!onlyReports || new Options(args).mayHave("--accept")) shell.footprint.deny(CONTROLS_GUARD);
};

/** The shell's own commands, and programs that only describe the machine or list names. */
export const BUILTINS: Programs = [
  [
    `true false : exit return break continue shift wait sleep clear jobs umask ulimit unset type whereis
     shopt disown lscpu getconf dir df stat rmdir uptime free lsof pgrep netstat ss tput sync yes expr cal`,
    () => {},
  ],
  // What an agent types to answer or stop a running command.
  ["y n q \u0003 \u0004", () => {}],
  ["ls", ls],
  ["mkdir", mkdir],
  // They list files from anywhere on the machine.
  ["locate mdfind", () => OBSCURED],
  ["realpath readlink", (args) => new Options(args).operands.join("\n")],
  [
    "dirname",
    ([path = ""]) => (path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : path.includes(UNKNOWN) ? path : "."),
  ],
  ["basename", ([path = "", suffix]) => (suffix === undefined ? baseName(path) : SOME_NAME)],
  ["alias unalias", (args, shell) => (args.some((word) => word.includes("=")) ? shell.unknown() : undefined)],
  ["du", usedAs({ reads: "--files0-from" })],
  ["whoami id uname hostname arch nproc sw_vers lsb_release seq uuidgen", () => SOME_NAME],
  [
    "date",
    (args, shell) =>
      usedAs({ reads: "-f --file" })(args, shell) ?? (args.some((word) => /[/.]/.test(word)) ? UNKNOWN : SOME_NAME),
  ],
  [
    "mktemp",
    (args) =>
      args.every((word) => /^(?:-[dqt]+|--suffix=[\w.]+|(?:\/tmp\/+)?\w[\w.-]*)$/.test(word))
        ? FRESH_TEMPORARY
        : UNKNOWN,
  ],
  ["tree", usedAs({ valued: "-I -L -P", writes: "-o", runs: "--fromfile" })],
  ["test [ let", (args, shell) => (args.some(hidesCommand) ? shell.unknown() : undefined)],
  ["pwd", (_, shell) => shell.variable("PWD")],
  ["cd pushd", cd],
  ["popd", (_, shell) => cd(["-"], shell)],
  ["export declare typeset local readonly", declare],
  ["set", set],
  ["read mapfile readarray", read],
  ["echo print", echo],
  ["which", (args) => args.at(-1)],
  ["printf", printf],
  ["printenv", printenv],
  ["history pbpaste", (_, shell) => shell.footprint.readSecret()],
  ["kill pkill killall", kill],
  ["ps", ps],
  ["trifence", trifence],
];
