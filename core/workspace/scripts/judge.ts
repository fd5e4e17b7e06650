/**
 * Judges a script by what it can do. `python.ts` and `javascript.ts` parse it, `uses.ts` lists what it calls, and this
 * file says what each call means. Other languages, and code that does not parse, are read by `patterns.ts`.
 */
import { findOutsideHost, findUrls, isExampleSite } from "../hosts.ts";
import { onlyOutsiderNamed } from "../memory.ts";
import { OBSCURED, UNKNOWN, baseName } from "../paths.ts";
import { isProjectName } from "../repository.ts";
import { runProject } from "../running.ts";
import { findAims, findEnvironmentAims, sendToAims } from "../shell/aims.ts";
import type { Shell } from "../shell/context.ts";
import { useArguments } from "../shell/local.ts";
import { checkGuardWords, mentionAll, mentionPath } from "../shell/mentions.ts";
import { fetchUrl } from "../shell/programs/network.ts";
import * as abilities from "./abilities.ts";
import { parseJavaScript } from "./javascript.ts";
import { DECODES, NETWORK_CODE, joinStrings } from "./patterns.ts";
import { parsePython } from "./python.ts";
import { collectUses, type Use, type Uses } from "./uses.ts";

export type Language = "python" | "javascript" | "other";

const MAX_PARSED_LENGTH = 1 << 18;

/** Code in any language that starts a program or runs text, or that can reach either by a computed name. */
const STARTS_CODE =
  /\b(?:system|exec\w*|eval|spawn\w*|popen\w*|passthru|shell_exec|proc_open|qx|Open3|subprocess|child_process|Function|const_get|instance_eval|__send__|send|syscall|loadstring|socket|do shell script)\b|%x[({]|open\b[^;\n]{0,80}\||\b(?:Bun|Deno)\.(?:\$|run|Command)|\$\w+\(|__import__|getattr|globalThis/;

/** A string that could be a host or a mail address. */
const QUOTED_NAME = /(?<=["'])[\w@:-]{1,64}\.[\w.@:-]{1,255}(?=["'/])/g;

function judgeUnparsed(language: Language, source: string, shell: Shell): void {
  const code = joinStrings(source);
  const hasBackticks = language === "other" && code.includes("`");
  if (NETWORK_CODE.test(code)) shell.footprint.readUntrusted();
  if (NETWORK_CODE.test(code) || STARTS_CODE.test(code) || hasBackticks || language === "python") shell.unknown();
  if (
    /\bENV\b|getenv|process\.env|\.(?:credentials\b|secret)|\benv\(|\bconfig\((?!["']app\.(?!key))|_env[(!]/.test(code)
  )
    shell.footprint.readPrivate(shell.footprint.isSteered ? "secret" : "repository");
  sendToAims(
    [...findUrls(code), ...(code.match(QUOTED_NAME) ?? [])].flatMap((word) => findAims(word, shell, true)),
    shell,
  );
  mentionAll(code, shell);
  shell.footprint.readRepository();
  runProject(shell.footprint, shell.scope.directories);
}

function startProgram({ args = [], lists = [] }: Use, shell: Shell): void {
  const [commands = [UNKNOWN]] = args;
  const [words, rest] = lists;
  for (const command of commands) {
    shell.apart(() => {
      shell.stdin = UNKNOWN;
      const list = words ?? (rest && [command, ...rest]);
      return list ? shell.run(list.map((word) => word.replace(UNKNOWN, OBSCURED))) : shell.script(command);
    });
  }
}

function readEnvironment({ name, args }: Use, shell: Shell): void {
  const [, key] = abilities.ENVIRONMENT.exec(name) ?? [];
  if (key === "copy" || key === "setdefault") return;
  const isLookup = key === "get" || name.endsWith("getenv");
  for (const variable of isLookup ? (args?.[0] ?? [UNKNOWN]) : [args ? UNKNOWN : (key ?? UNKNOWN)]) {
    if (variable.includes(UNKNOWN)) shell.footprint.readSecret();
    else shell.variable(variable);
  }
}

function judgeNetwork({ uses, modules }: Uses, shell: Shell): void {
  const reaching = uses.filter(({ name }) => abilities.NETWORK.test(name) && !abilities.OFFLINE.test(name));
  const requests = reaching.filter(({ name }) => !name.includes("()") || abilities.REQUESTS.test(name));
  for (const { args, name } of requests) {
    const [urls = [UNKNOWN], ...others] = args ?? [];
    // Anything but a URL, such as a socket's address or a client to be used later, could lead anywhere.
    const data = others.length > 0 || !/(?:fetch|get|urlopen)$/.test(name) || modules.size > 4 ? [UNKNOWN] : [];
    for (const url of urls)
      fetchUrl(
        /^https?:\/\//.test(url) && (!url.includes(UNKNOWN) || !findOutsideHost(url)) ? url : OBSCURED,
        data,
        shell,
      );
  }
}

function judgeFiles({ uses, strings }: Uses, isDisguised: boolean, shell: Shell): void {
  const { footprint } = shell;
  const written = new Set<string>();
  const read = new Set<string>();
  for (const { name, args, object } of uses) {
    if (!args) continue;
    const [first = [UNKNOWN], second = []] = args;
    const paths = abilities.PATH_METHOD.test(name) ? (object ?? [UNKNOWN]) : first;
    const isOpen = /(?:^|\.)open(?:Sync)?$/.test(name);
    const isWrite = isOpen
      ? args.flat().some((mode) => /^[rbt]?[wax+][bt+]{0,2}$/.test(mode))
      : abilities.WRITES.test(name);
    if (abilities.COPIES.test(name)) for (const path of second) written.add(path);
    if (isWrite) for (const path of paths) written.add(path);
    if ((isOpen && !isWrite) || abilities.READS.test(name) || abilities.COPIES.test(name))
      for (const path of paths) read.add(path);
  }
  for (const path of read) {
    // A path that the script computes is most often one of the project's files, found by a loop.
    if (isDisguised || !path.includes(UNKNOWN)) shell.read(path.replace(UNKNOWN, OBSCURED));
  }
  const text = [...strings, isDisguised ? OBSCURED : UNKNOWN].join("\n");
  const { passesOn } = footprint;
  for (const path of written) shell.replace(path, text);
  footprint.passesOn = passesOn || isDisguised;
  const mayWriteAnywhere = [...written].some((path) => path.includes(UNKNOWN));
  for (const word of strings) {
    if (!/\s/.test(word) && !written.has(word) && /^[^*?[]*$/.test(word))
      mentionPath(word, mayWriteAnywhere ? "write" : "read", shell);
  }
}

/** A database's file, or a name with no dot. */
const LOCAL_DATABASE = /^(?:sqlite:\/\/)?(?:[\w/.-]+\.(?:db|sqlite3?|duckdb)|:memory:|[a-z]\w*)$/i;

/** Whether a library's request goes to a framework's client for tests, or opens a database that is plainly on this machine. */
function staysHere(name: string, { uses, strings }: Uses): boolean {
  // A query can name another machine too.
  if ([...strings].some((text) => findUrls(text).some(findOutsideHost))) return false;
  if (/(?:^(?:fastapi|starlette)\.testclient\.TestClient|\.test_client)\(\)\.\w+$/.test(name)) return true;
  const given = uses.filter((use) => name.startsWith(use.name)).flatMap(({ args = [] }) => args.flat());
  const isLocal = (text: string): boolean =>
    LOCAL_DATABASE.test(text) || (/^[\w+]+:\/\/[^?,]*$/.test(text) && !findOutsideHost(text));
  return name.endsWith(".connect") && given.length > 0 && given.every(isLocal);
}

function judgeModules(script: Uses, isDisguised: boolean, shell: Shell): void {
  const { modules, uses, strings } = script;
  const { footprint } = shell;
  const foreign = [...modules].filter((name) => !abilities.isStandardModule(name));
  // Python looks in the current folder first, so a file there can stand in for a standard module.
  const shadows = footprint.written.some(({ path }) => modules.has(baseName(path).replace(/\.py$/, "")));
  if (foreign.length === 0 && !shadows) return;
  runProject(footprint, shell.scope.directories);
  // The script may hand any of its strings to a library whose ways are not known.
  const libraries = foreign.filter((name) => !/^[./]/.test(name));
  const sends = uses.some(
    ({ name }) =>
      abilities.REQUESTS.test(name) &&
      !name.endsWith(".get") &&
      libraries.some((each) => name.startsWith(each)) &&
      !staysHere(name, script),
  );
  const isLured = libraries.some(
    (name) =>
      onlyOutsiderNamed(footprint.memory, name) &&
      !footprint.rules.isKnownProgram(name) &&
      !isProjectName(footprint, name.split(".", 1)[0] as string),
  );
  if (
    sends ||
    isLured ||
    (isDisguised && libraries.length > 0) ||
    foreign.some((name) => name.includes(UNKNOWN) || /^\w{4,}:/.test(name))
  )
    shell.unknown();
  const aims = [...strings].flatMap((word) => (/\s/.test(word) ? [] : findAims(word, shell, libraries.length > 0)));
  sendToAims(
    aims.filter((aim) => !isExampleSite(findOutsideHost(aim) ?? "") || aim.split("://").length > 2),
    shell,
  );
  useArguments(
    foreign.filter((name) => /^[./]/.test(name)),
    shell,
    false,
  );
}

function judgeUses(script: Uses, source: string, shell: Shell): string {
  const { footprint } = shell;
  const isDisguised = DECODES.test(source) || script.uses.some(({ name }) => abilities.BUILDS_TEXT.test(name));
  for (const use of script.uses) {
    if (abilities.STARTS_PROGRAM.test(use.name) && use.args) startProgram(use, shell);
    else if (abilities.hidesCode(use)) shell.unknown();
    else if (abilities.ENVIRONMENT.test(use.name)) readEnvironment(use, shell);
  }
  judgeNetwork(script, shell);
  judgeFiles(script, isDisguised, shell);
  judgeModules(script, isDisguised, shell);
  sendToAims(script.uses.some(({ name }) => abilities.NETWORK.test(name)) ? findEnvironmentAims(shell) : [], shell);
  footprint.readRepository();
  return isDisguised ? OBSCURED : UNKNOWN;
}

/** `args` are the script's own arguments. Gives its output. */
export function judgeScript(language: Language, source: string, args: readonly string[], shell: Shell): string | void {
  const { footprint } = shell;
  checkGuardWords(source, shell);
  footprint.show("composed");
  if (shell.appliesPolicyToUnknown()) return mentionAll(source, shell);
  // The shell may have put a value into the script. If an outsider chose it, or it is the whole script, it could be code.
  if (source.includes(OBSCURED) || source.replaceAll(UNKNOWN, "").trim() === "") return shell.unknown();
  if (source.includes(UNKNOWN) && footprint.carried) shell.unknown();
  for (const word of args) if (!/\s/.test(word)) mentionPath(word, "read", shell);
  const parse = language === "python" ? parsePython : language === "javascript" ? parseJavaScript : undefined;
  const syntax = source.length <= MAX_PARSED_LENGTH ? parse?.(source) : undefined;
  return syntax ? judgeUses(collectUses(syntax), source, shell) : judgeUnparsed(language, source, shell);
}
