import { CONTROLS_GUARD } from "../../footprint.ts";
import { FRESH_TEMPORARY } from "../../outside.ts";
import { UNKNOWN } from "../../paths.ts";
import { changeDirectory, type Program, type Programs } from "../context.ts";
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
  if (options.operands.length === 0 || options.has("-p")) shell.footprint.light("private");
  // A reference makes one name stand for another.
  if (options.has("-n")) shell.unknown();
  for (const word of options.operands) {
    const equals = word.indexOf("=");
    if (word.slice(0, equals < 0 ? undefined : equals).includes(UNKNOWN) || hidesCommand(word)) shell.unknown();
    else if (equals > 0)
      shell.assign(word.slice(0, equals), options.hasOnly("-x -r -g") ? word.slice(equals + 1) : UNKNOWN);
  }
};

const read: Program = (args, shell) => {
  const options = new Options(args, "-a -d -n -N -p -t -u -C");
  if (options.has("-C") || args.some(hidesCommand)) shell.unknown();
  const isWhole = options.operands.length === 1 && options.hasOnly("-r") && !shell.stdin.includes("\n");
  for (const name of [...options.operands, ...options.values("-a")])
    shell.assign(name, (isWhole && shell.stdin) || UNKNOWN);
};

const echo: Program = (args) => {
  const text = args.slice(/^-[neE]+$/.test(args[0] ?? "") ? 1 : 0).join(" ");
  return text.includes("\\") ? `${UNKNOWN} ${text}` : text;
};

const printf: Program = (args, shell) => {
  const options = new Options(args, "-v", true);
  for (const name of options.values("-v")) {
    if (hidesCommand(name)) shell.unknown();
    shell.assign(name, UNKNOWN);
  }
  return `${UNKNOWN} ${options.operands.join(" ")}`;
};

/** Given only wildcards for a kind of file, it prints what they give. */
const ls: Program = (args) => {
  const paths = args.filter((word) => !/^-[1tr]+$/.test(word));
  return paths.length > 0 && paths.every((path) => /\*\.\w+$/.test(path)) ? paths.join("\n") : undefined;
};

const printenv: Program = (args, shell) => {
  const { operands } = new Options(args);
  if (operands.length === 0) shell.footprint.light("private");
  for (const name of operands) shell.variable(name);
};

/** They end or list processes. Ending the gateway stops the guard, and a listing can show another's environment. */
const kill: Program = (args, shell) => {
  if (args.some((word) => /trifence|workerd/i.test(word))) shell.footprint.deny(CONTROLS_GUARD);
};

const ps: Program = ([style = "", ...rest], shell) => {
  if (/^[a-z]*e/i.test(style) || [style, ...rest].some((word) => /^-\w*E|^e$|environ/.test(word)))
    shell.footprint.light("private");
};

const trifence: Program = (args, shell) => {
  const onlyReports = /^(?:check|lint|demo|help|--help|-h|--version|)$/.test(args[0] ?? "");
  // Accepting findings changes the baseline.
  if (!onlyReports || new Options(args).mayHave("--accept")) shell.footprint.deny(CONTROLS_GUARD);
};

/** The shell's own commands, and programs that only describe the machine or list names. */
export const BUILTINS: Programs = [
  [
    `true false : exit return break continue shift wait sleep clear jobs umask ulimit unset type which whereis
     shopt disown lscpu getconf dir df stat readlink realpath basename dirname mkdir rmdir uptime free lsof pgrep netstat ss tput sync yes expr cal`,
    () => {},
  ],
  // What an agent types to answer or stop a running command.
  ["y n q \u0003 \u0004", () => {}],
  ["ls", ls],
  ["du", usedAs({ reads: "--files0-from" })],
  ["whoami id uname hostname arch nproc sw_vers lsb_release seq uuidgen", () => SOME_NAME],
  [
    "date",
    (args, shell) =>
      usedAs({ reads: "-f --file" })(args, shell) ?? (args.some((word) => /[/.]/.test(word)) ? UNKNOWN : SOME_NAME),
  ],
  [
    "mktemp",
    (args) => (args.every((word) => /^(?:-[dqt]|(?:\/tmp\/)?\w[\w.-]*XXX)$/.test(word)) ? FRESH_TEMPORARY : UNKNOWN),
  ],
  ["tree", usedAs({ valued: "-I -L -P", writes: "-o", runs: "--fromfile" })],
  ["test [ let", (args, shell) => (args.some(hidesCommand) ? shell.unknown() : undefined)],
  ["pwd", (_, shell) => shell.variable("PWD")],
  ["cd pushd", cd],
  ["popd", (_, shell) => cd(["-"], shell)],
  ["export declare typeset local readonly", declare],
  ["set", (args, shell) => (args.length === 0 ? shell.footprint.light("private") : undefined)],
  ["read mapfile readarray", read],
  ["echo", echo],
  ["printf", printf],
  ["printenv", printenv],
  ["history pbpaste", (_, shell) => shell.footprint.light("private")],
  ["kill pkill killall", kill],
  ["ps", ps],
  ["trifence", trifence],
];
