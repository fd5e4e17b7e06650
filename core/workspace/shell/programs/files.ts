import { compileGlob } from "../../../glob.ts";
import { copyFile, findWritten } from "../../file-access.ts";
import { CONTROLS_GUARD } from "../../footprint.ts";
import { HIDDEN_FILES, OBSCURED, UNKNOWN, baseName } from "../../paths.ts";
import { patchFiles } from "../../written.ts";
import { changeDirectory, readTree, runFilled, type Program, type Programs, type Shell } from "../context.ts";
import { Options } from "../options.ts";
import { compileUsage, usedAs } from "./usage.ts";

/** Hidden folders whose files have ordinary names, so that a search by name reaches them. */
const HIDDEN_FOLDERS = [".git", ".claude", ".codex", ".gemini"];

/** What it finds is the product of its folders and its names. */
const MAX_FIND_WORDS = 256;
const MAX_FIND_LENGTH = 16_384;

/**
 * With no guard to switch off and no outsider to ask for it, removing a project's copy of an agent's folder changes no
 * hook of this session. Otherwise a link could make such a path the workspace's own.
 */
function isNestedAgentFolder(path: string, shell: Shell): boolean {
  const { context, isSteered, root } = shell.footprint;
  const isNested = (place: string): boolean =>
    !root.isOutside(place) && /^\w[\w./-]*\/\.(?:claude|codex|cursor|gemini)$/.test(place);
  return context.recorded === true && !isSteered && shell.places(path).every(isNested);
}

function remove(path: string, shell: Shell): void {
  if (isNestedAgentFolder(path, shell)) return;
  shell.write(path);
  if (shell.places(path).some((place) => shell.footprint.root.isWithin(place))) shell.footprint.deny(CONTROLS_GUARD);
}

function copy(moves: boolean): Program {
  return (args, shell) => {
    const { footprint } = shell;
    const options = new Options(args, "-t --target-directory -S --suffix");
    const sources = [...options.operands];
    const target = options.values("-t --target-directory")[0] ?? (sources.length > 1 ? sources.pop() : ".") ?? ".";
    // A target with an extension is a file, and not a folder that holds others.
    const isFile = sources.length === 1 && /\.[\w-]+$/.test(target);
    for (const source of sources) {
      const inside = `${target}/${baseName(source)}`;
      for (const place of shell.places(source)) {
        const whole = footprint.root.isWithin(place) ? footprint.root.resolve(HIDDEN_FILES, place) : place;
        const isFolder = /[/.]$/.test(target) && !/^\.?\*/.test(baseName(source));
        for (const copied of shell.places(isFolder ? inside : target)) copyFile(footprint, whole, copied);
      }
      if (moves) remove(source, shell);
      // A sweep brings no protected name, since no file of such a name can have been made.
      if (!isFile && !/^\.?\*/.test(baseName(source))) shell.write(inside);
    }
    // The copy may be sent, here or in a later call, without ever being shown.
    footprint.readRepository();
    const { text } = (isFile && findWritten(footprint, shell.places(target)[0] ?? UNKNOWN)) || {};
    if (isFile || options.has("-r -R -a")) shell.replace(target, text);
    else shell.write(target, UNKNOWN);
  };
}

/** The paths that a `find` could give, as wildcards. */
function foundBy(roots: string[], tests: readonly string[]): string[] {
  if (tests.includes("-empty") && !tests.includes("-o")) return [];
  const isName = (word = ""): boolean => word === "-name" || word === "-iname";
  const isNegation = (word = ""): boolean => word === "!" || word === "-not";
  const names = tests.filter((_, at) => isName(tests[at - 1]) && !isNegation(tests[at - 2]));
  const isNarrow =
    names.length > 0 &&
    tests.every((word, at) => (word !== "-o" && word !== "-or") || isName(tests[at + 1])) &&
    !tests.some(
      (word, at) =>
        word === "," || (word === "-prune" && at < tests.length - 1) || (isNegation(word) && tests[at + 1] === "("),
    );
  const wanted = isNarrow ? names : [...names, "*", HIDDEN_FILES];
  const hidden = names
    .filter((name) => !name.startsWith("*"))
    .flatMap((name) => HIDDEN_FOLDERS.map((folder) => `${folder}/${name}`));
  if (names.some((name) => /[^*]\.json$|^ga/.test(name) && compileGlob(name)("gateway.json"))) hidden.push(".trifence");
  return roots.flatMap((root) => [...wanted, ...hidden].map((name) => `${root}/${name}`));
}

const find: Program = (all, shell) => {
  const start = all.findIndex((word) => !/^-[HLPE]$/.test(word));
  const args = all.slice(Math.max(0, start));
  if (args.some((word) => word.startsWith(OBSCURED) || word === "-files0-from")) shell.unknown();
  if (args.length > MAX_FIND_WORDS || args.join("").length > MAX_FIND_LENGTH) return shell.unknown();
  const firstTest = args.findIndex((word) => /^[-(!]/.test(word));
  const roots = firstTest < 0 ? [...args] : args.slice(0, firstTest);
  const firstAction = args.findIndex((word) => /^-(?:exec|ok|delete)/.test(word));
  // Only the tests before an action narrow what it is given.
  const before = args.slice(roots.length, firstAction < 0 ? undefined : firstAction);
  const pruned = before.findIndex((word, at) => word === "-o" && before[at - 1] === "-prune");
  const printsAt = before.findIndex((word) => word.startsWith("-print"));
  const tests = printsAt > pruned || (printsAt < 0 && firstAction >= 0) ? before.slice(pruned + 1) : before;
  const found = foundBy(
    roots.length > 0 ? roots : ["."],
    firstAction >= 0 && args.includes("-o", firstAction) ? [] : tests,
  );
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (word === "-delete") for (const path of found) shell.write(path);
    else if (/^-f(?:print|ls)/.test(word)) shell.write(args[++at] ?? "");
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      const end = args.findIndex((each, nth) => nth > at && (each === ";" || (each === "+" && args[nth - 1] === "{}")));
      const command = args.slice(at + 1, end < 0 ? undefined : end);
      for (const path of found.length > 0 ? found : ["empty"]) {
        runFilled(command, "{}", path, shell);
      }
      at += command.length;
    }
  }
  return args.includes("-printf") ? UNKNOWN : found.join("\n");
};

const tarUsage = compileUsage({
  valued: "-f --file -C --directory --exclude",
  runs: "-I --use-compress-program --to-command --checkpoint-action -F --info-script --new-volume-script --rsh-command -T --files-from",
});

const tar: Program = ([first = "", ...rest], shell) => {
  const options = tarUsage([first.startsWith("-") ? first : `-${first}`, ...rest], shell);
  const creates = options.has("-c -r -u --create --append --update");
  for (const archive of options.values("-f --file")) {
    if (/^[^/]+:/.test(archive)) shell.footprint.send();
    if (creates) shell.replace(archive);
    else shell.read(archive);
  }
  shell.apart(() => {
    for (const directory of options.values("-C --directory")) changeDirectory(directory, shell);
    if (!creates) shell.write(".");
    for (const path of options.operands) {
      if (creates) readTree(path, shell);
      else shell.write(path);
    }
  });
};

const zip: Program = (args, shell) => {
  const options = new Options(args, "-x");
  const [archive = "", ...paths] = options.operands;
  if (options.mayHave("-T --unzip-command -@ -m")) shell.unknown();
  shell.write(archive);
  for (const path of paths) readTree(path, shell);
};

const tee: Program = (args, shell) => {
  const options = new Options(args);
  for (const path of options.operands) {
    if (options.mayHave("-a --append")) shell.write(path, shell.stdin);
    else shell.replace(path, shell.stdin);
  }
  return shell.stdin;
};

const dd: Program = (args, shell) => {
  for (const word of args) {
    if (word.startsWith("if=")) shell.read(word.slice(3));
    else if (word.startsWith("of=")) shell.replace(word.slice(3), shell.stdin || UNKNOWN);
    else if (word[0] === UNKNOWN) shell.unknown();
  }
};

/** It takes its files from the patch, which is known when it is in the command. */
export const applyPatch: Program = (args, shell) => {
  for (const from of shell.scope.directories) patchFiles(shell.footprint, [...args, shell.stdin].join("\n"), from);
};

const patchUsage = usedAs({ valued: "-p -i -d", writes: "-o --output", runs: "-e --ed", operands: "writes" });

/** Programs that make, move, find and remove files. */
export const FILE_PROGRAMS: Programs = [
  ["cp ln install", copy(false)],
  ["mv", copy(true)],
  ["rm unlink shred trash", (args, shell) => new Options(args).operands.forEach((path) => remove(path, shell))],
  ["touch truncate chmod chown chgrp", usedAs({ valued: "-s -d -t", operands: "writes" })],
  ["tee", tee],
  ["gzip gunzip bzip2 xz zstd", usedAs({ writes: "-o", operands: "reads" })],
  ["unzip", usedAs({ writes: "-d", operands: "reads, then writes" })],
  ["apply_patch applypatch", applyPatch],
  ["patch", (args, shell) => patchUsage(args, shell) ?? applyPatch([], shell)],
  ["fd fdfind", usedAs({ valued: "-e -t -E -d", runs: "-x -X --exec --exec-batch" })],
  ["find", find],
  ["tar", tar],
  ["zip", zip],
  ["dd", dd],
];
