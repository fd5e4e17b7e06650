import { copyFile, isOwnPlace, readFile, touchFile } from "../../file-access.ts";
import { HIDDEN_FILES, OBSCURED, UNKNOWN } from "../../paths.ts";
import { parseRepository, relateRepository } from "../../repository.ts";
import { runProject } from "../../running.ts";
import { changeDirectory, nameSubcommand, type Program, type Shell } from "../context.ts";
import { SOME_NAME, TRACKED_FILE } from "../environment.ts";
import { runLocal } from "../local.ts";
import { Options, toSet } from "../options.ts";
import { applyPatch } from "./files.ts";
import { RUN_BY_GIT, addWorktree, clone, fetch, findOrigin, init, push, remote } from "./remotes.ts";

/** Settings that neither run a program nor change where a push goes. */
const HARMLESS_SETTING =
  /^(?:user\.(?:name|email)|(?:color|advice|gc|log|status|rerere|pack)\.[\w.]+|core\.(?:quotepath|autocrlf|safecrlf|eol|filemode|ignorecase|longpaths|bare)|protocol\.version|(?:diff|merge|rebase|fetch)\.(?:renames|conflictstyle|autostash|autosquash|prune)|(?:commit|tag)\.gpgsign|init\.defaultbranch|pull\.(?:rebase|ff)|push\.autosetupremote|safe\.directory)(?:=|$)|^(?:core\.(?:pager|editor|hookspath|fsmonitor)|sequence\.editor|credential\.helper)=(?:cat|true|false|:|\/dev\/null|)$/i;
const VALUES =
  "-m --message -F --file -b -B --branch --author --date --grep --since --until --format -S -G -e -L --depth --strategy-option";
const OWN_VALUES = new Map([
  ["rebase", "-x"],
  ["push", "-o --push-option"],
]);
const RUNS =
  "--exec --upload-pack --receive-pack --open-files-in-pager --extcmd --template --config --pathspec-from-file";

/** They list names or move branches. */
const QUIET =
  "status branch tag describe shortlog reflog rev-list merge-base show-ref for-each-ref ls-tree check-ignore count-objects name-rev symbolic-ref init switch merge rebase cherry-pick revert cherry gc fsck version help";
const SHOWS =
  "diff log show diff-tree range-diff whatchanged format-patch add commit grep blame cat-file archive bundle hash-object";
/** They can put fetched commits in the working tree. */
const TAKES_COMMITS = "checkout switch merge rebase cherry-pick reset worktree";
const CHANGES = "checkout restore reset rm mv clean stash worktree apply am";
const HARMLESS_ACTION =
  /^(?:submodule (?:status|update|init|sync|)|bisect (?:start|good|bad|reset|log)|lfs (?:pull|ls-files))$/;
/** rev-parse prints back a word that is no revision, and that could be a path. */
const REVISION = /^(?:HEAD|main|master|origin\/[\w-]+)[~^\d]*$/;

/** `HEAD:path` and `:(top)path` name files too. */
function parsePathspec(operand: string): string {
  return operand.replace(/^:\([^)]*\)|^:\/|^[^:]*:(?:\d:)?/, "");
}

function config(options: Options, shell: Shell): void {
  const [key = "", ...values] = options.operands.filter(
    (word, nth) => nth > 0 || !/^(?:get|set|unset|list)$/.test(word),
  );
  if (HARMLESS_SETTING.test(`${key}=${values[0] ?? ""}`) || options.has("--unset --unset-all")) return;
  if (
    (values.length > 0 && !options.has("--get --get-all --get-regexp -f --file")) ||
    values.length > 1 ||
    key === "edit" ||
    options.has("-e --edit")
  ) {
    const repository = /^remote\..*url$/i.test(key) ? parseRepository(values.at(-1) ?? "") : undefined;
    if (repository !== undefined && relateRepository(shell.footprint, repository) === "own") return;
    if (/^(?:remote|url|branch)\./i.test(key)) shell.footprint.note.movedOrigin = true;
    return shell.unknown();
  }
  // A remote's URL or a header can hold a token.
  shell.footprint.mayReadSecret = true;
  if (key === "remote.origin.url" && findOrigin(shell) === undefined) shell.footprint.show("remote");
}

function useFiles(command: string, options: Options, shell: Shell): void {
  const { footprint } = shell;
  const changes = toSet(CHANGES).has(command);
  const stages = command === "add" || command === "commit";
  const paths = options.operands.slice(command === "grep" && !options.has("-e") ? 1 : 0).map(parsePathspec);
  if (!changes && !stages) shell.read(".");
  // Staging a file, or moving it, does not show it, but it can then be pushed.
  for (const place of paths.flatMap((path) => shell.places(path))) {
    if (changes) touchFile(footprint, place, "write");
    else if (!place.includes(UNKNOWN) && !isOwnPlace(footprint, place) && !stages) readFile(footprint, place);
    else if (command !== "add" || !/^[*.]*$/.test(place)) touchFile(footprint, place, "read");
    if (command === "mv") copyFile(footprint, place, shell.places(paths.at(-1) ?? ".")[0] ?? UNKNOWN);
  }
  // These take in the files that git is told to ignore.
  const seesIgnored = options.has(command === "add" ? "-f --force" : "--no-index --untracked --no-exclude-standard");
  if (command === "stash" && options.has("-a --all")) shell.read(HIDDEN_FILES);
  if (seesIgnored) for (const path of paths.length > 0 ? paths : ["."]) shell.read(`${path}/${HIDDEN_FILES}`);
  if (command === "apply" || command === "am") {
    for (const path of paths) shell.read(path);
    applyPatch([], shell);
    // A patch from a file or a pipe changes files that the command does not name.
    if (shell.stdin.includes(OBSCURED) || footprint.carried) shell.write(UNKNOWN, shell.stdin || UNKNOWN);
  }
}

function runSubcommand(command: string, args: readonly string[], shell: Shell): string | void {
  const { footprint } = shell;
  const takesValues = toSet("commit log grep blame tag merge stash clone fetch pull worktree").has(command);
  const options = new Options(args, takesValues ? VALUES : (OWN_VALUES.get(command) ?? ""));
  const [first, second] = options.operands;
  const runsOthers = command === "grep" ? "-O" : command === "clone" ? "-u -c" : "";
  const isDisguised = args.some(
    (word, at) => word.startsWith(OBSCURED) && !/^(?:-m|--message)$/.test(args[at - 1] ?? ""),
  );
  if (options.abbreviates(RUNS) || isDisguised || (runsOthers && options.has(runsOthers))) shell.unknown();
  if (command === "rebase") for (const source of options.values("-x")) shell.apart(() => shell.script(source));
  if (toSet("commit tag merge").has(command)) for (const path of options.values("-F --file")) shell.read(path);
  for (const path of options.values("--contents --add-file")) shell.read(path);
  for (const path of options.values("--output")) shell.replace(path);
  if (toSet("commit submodule lfs").has(command)) runProject(footprint, shell.scope.directories, RUN_BY_GIT);
  if (toSet(TAKES_COMMITS).has(command) && (footprint.note.fork ?? footprint.memory.fork) === "fetched")
    footprint.note.fork = "checked out";
  if (command === "worktree" && first === "add" && second !== undefined) addWorktree(second, shell);
  if (command === "worktree" && first === "list" && findOrigin(shell) === undefined) footprint.show("worktrees");
  if (command === "init") init(first, shell);

  if (toSet(QUIET).has(command))
    return toSet("merge-base describe rev-list").has(command) || options.has("--show-current") ? SOME_NAME : undefined;
  if (toSet(SHOWS).has(command) || toSet(CHANGES).has(command)) {
    if (options.has("--remote") && command === "archive") shell.unknown();
    if (args.some((word) => /^--(?:format|pretty)=.*\//.test(word))) footprint.show("composed");
    useFiles(command, options, shell);
    return options.has("--name-only -l") ? TRACKED_FILE : undefined;
  }
  switch (command) {
    case "rev-parse":
      if (options.has("--show-toplevel"))
        return footprint.root.absolute(findOrigin(shell) === undefined ? "" : UNKNOWN);
      return options.operands.every((word) => REVISION.test(word)) && options.hasOnly("--short --abbrev-ref --verify")
        ? SOME_NAME
        : undefined;
    case "ls-files":
      return options.has("-i --ignored") || (options.has("-o --others") && !options.has("--exclude-standard"))
        ? HIDDEN_FILES
        : TRACKED_FILE;
    case "push":
      return push(options, shell);
    case "ls-remote":
      // With no remote named, it prints the URL of origin.
      if (first === undefined || options.has("--get-url")) footprint.mayReadSecret = true;
      return fetch(options, shell);
    case "fetch":
    case "pull":
      return fetch(options, shell);
    case "clone":
      return clone(first ?? UNKNOWN, second, shell);
    case "config":
      return config(options, shell);
    case "remote":
      return remote(options, shell);
    case "credential":
      return footprint.readSecret();
    default:
      // An alias, or a program such as git-lfs.
      if (!HARMLESS_ACTION.test(`${command} ${args[0] ?? ""}`)) runLocal(`./git-${command}`, args, shell);
  }
}

export const git: Program = (args, shell) => {
  const options = new Options(args, "-C -c", true);
  const [command, ...rest] = options.operands;
  const isPlain = options.hasOnly("-C -c -P --no-pager --no-optional-locks --version -v --help");
  if (!isPlain || !options.values("-c").every((setting) => HARMLESS_SETTING.test(setting))) shell.unknown();
  if (command === undefined) return undefined;
  return shell.apart(() => {
    nameSubcommand(command, shell);
    for (const directory of options.values("-C")) changeDirectory(directory, shell);
    return runSubcommand(command, rest, shell);
  });
};
