import { HIDDEN_FILES, UNKNOWN } from "../../paths.ts";
import { changeDirectory, isOutsideWorkspace, type Program, type Shell } from "../context.ts";
import { SOME_NAME, TRACKED_FILE } from "../environment.ts";
import { Options, setOf } from "../options.ts";
import { applyPatch } from "./files.ts";
import { request } from "./network.ts";

/** Settings that neither run a program nor change where a push goes. */
const HARMLESS_SETTING =
  /^(?:user\.(?:name|email)|color\.[\w.]+|advice\.\w+|core\.(?:quotepath|autocrlf|filemode|ignorecase)|(?:commit|tag)\.gpgsign|init\.defaultbranch|pull\.(?:rebase|ff)|push\.autosetupremote|safe\.directory)(?:=|$)|^core\.(?:pager|editor)=(?:cat|true|)$/i;
const VALUES =
  "-m --message -F --file -b -B --author --date --grep --since --until --format -S -G -e -L --depth --strategy-option";
const RUNS =
  "--exec --upload-pack --receive-pack --open-files-in-pager --extcmd --template --config --pathspec-from-file";

/** They list names or move branches. */
const QUIET =
  "status branch tag describe shortlog reflog rev-list merge-base show-ref for-each-ref ls-tree check-ignore count-objects name-rev symbolic-ref init switch merge rebase cherry-pick revert cherry gc fsck version help";
const SHOWS = "diff log show diff-tree range-diff whatchanged format-patch add commit";
const PRINTS_FILES = "grep blame cat-file archive bundle hash-object";
const CHANGES = "checkout restore reset rm mv clean stash worktree apply am";
const HARMLESS_ACTION =
  /^(?:submodule (?:status|update|init|sync|)|bisect (?:start|good|bad|reset|log)|lfs (?:pull|ls-files))$/;
/** rev-parse prints back a word that is no revision, and that could be a path. */
const REVISION = /^(?:HEAD|main|master|origin\/[\w-]+)[~^\d]*$/;

/** `owner/name`, if the text is the address of a repository on GitHub. */
export function repositoryIn(url: string): string | undefined {
  return /^(?:https:\/\/github\.com\/|git@github\.com:)([\w.-]+\/[\w.-]+?)(?:\.git)?(?:[/#]|$)/.exec(url)?.[1];
}

/** `HEAD:path` and `:(top)path` name files too. */
function pathIn(operand: string): string {
  return operand.replace(/^:\([^)]*\)|^:\/|^[^:]*:(?:\d:)?/, "");
}

const PUSH_OPTIONS = `-u --set-upstream -f --force --force-with-lease --force-if-includes -d --delete --tags --follow-tags --all
  -n --dry-run -q --quiet -v --verbose --no-verify --atomic --porcelain`;
const FETCH_OPTIONS =
  "--all --tags --heads -p --prune --depth --unshallow -r --rebase --no-rebase --ff-only --no-edit -q --quiet -f --force --no-tags --autostash";

function push(options: Options, shell: Shell): void {
  const [remote = "origin"] = options.operands;
  const isPlain = options.hasOnly(PUSH_OPTIONS) && !isOutsideWorkspace(shell);
  if (remote === "origin" && isPlain) return shell.footprint.postTo(undefined, []);
  shell.read(".");
  shell.footprint.postTo((isPlain && repositoryIn(remote)) || UNKNOWN, []);
}

function fetch(options: Options, shell: Shell): void {
  const [remote = "origin", ...refs] = options.operands;
  const isFork = remote !== "origin" || refs.some((ref) => /(?:pull|merge-requests)\//.test(ref));
  // With an option that is not listed, the first operand may be that option's value.
  const isPlain = options.hasOnly(FETCH_OPTIONS);
  for (const word of isPlain ? [remote] : options.operands) if (/[:/]/.test(word)) request(word, shell);
  if (isFork) shell.footprint.light("untrusted");
}

function config(options: Options, shell: Shell): void {
  const [key = "", ...values] = options.operands.filter(
    (word, nth) => nth > 0 || !/^(?:get|set|unset|list)$/.test(word),
  );
  if (!options.hasOnly("--global --local --get --get-all --get-regexp --list -l --add --unset --show-origin"))
    shell.unknown();
  else if (HARMLESS_SETTING.test(key)) return;
  else if (values.length > 0 || options.has("--unset") || key === "edit") shell.unknown();
  else shell.footprint.light("private");
}

function remote(options: Options, shell: Shell): void {
  const [action] = options.operands;
  if (action === "get-url" || action === "show" || options.has("-v --verbose")) shell.footprint.light("private");
  if (action !== undefined && !setOf("get-url show prune update").has(action)) shell.unknown();
}

function local(command: string, options: Options, shell: Shell): void {
  const { footprint } = shell;
  const changes = setOf(CHANGES).has(command);
  const paths = options.operands.slice(command === "grep" && !options.has("-e") ? 1 : 0).map(pathIn);
  if (setOf(PRINTS_FILES).has(command) || (command === "show" && options.operands.some((word) => word.includes(":"))))
    shell.read(".");
  else if (!changes && command !== "add" && command !== "commit") footprint.printRepository();
  if (!changes && isOutsideWorkspace(shell)) footprint.light("private");
  for (const place of paths.flatMap((path) => shell.places(path))) {
    if (!changes && footprint.root.isOutside(place)) footprint.read(place);
    else if (command !== "add" || !/^[*.]*$/.test(place)) footprint.touch(place, changes ? "write" : "read");
    if (command === "mv") footprint.touch(place, "read");
  }
  // These take in the files that git is told to ignore.
  const seesIgnored = options.has(command === "add" ? "-f --force" : "--no-index --untracked --no-exclude-standard");
  if (command === "stash" && options.has("-a --all")) shell.read(HIDDEN_FILES);
  if (seesIgnored) for (const path of paths.length > 0 ? paths : ["."]) shell.read(`${path}/${HIDDEN_FILES}`);
  if (command === "apply" || command === "am") applyPatch([], shell);
}

function runSubcommand(command: string, args: readonly string[], shell: Shell): string | void {
  const takesValues = setOf("commit log grep blame tag merge stash clone fetch pull").has(command);
  const options = new Options(args, takesValues ? VALUES : "");
  const runsOthers = command === "rebase" ? "-x" : command === "grep" ? "-O" : command === "clone" ? "-u -c" : "";
  if ((command !== "branch" && options.mayHave(RUNS)) || (runsOthers && options.has(runsOthers))) shell.unknown();
  if (setOf("commit tag merge").has(command)) for (const path of options.values("-F --file")) shell.read(path);
  for (const path of options.values("--contents --add-file")) shell.read(path);
  for (const path of options.values("--output")) shell.write(path);

  if (setOf(QUIET).has(command))
    return setOf("merge-base describe").has(command) || options.has("--show-current") ? SOME_NAME : undefined;
  if (setOf(SHOWS).has(command) || setOf(PRINTS_FILES).has(command) || setOf(CHANGES).has(command)) {
    if (options.has("--remote") && command === "archive") shell.unknown();
    local(command, options, shell);
    return command === "diff" && options.has("--name-only") ? TRACKED_FILE : undefined;
  }
  switch (command) {
    case "rev-parse":
      if (options.has("--show-toplevel")) return shell.footprint.root.absolute("");
      return REVISION.test(options.operands.join()) && options.hasOnly("--short --abbrev-ref") ? SOME_NAME : undefined;
    case "ls-files":
      return options.has("-o --others -i --ignored") ? undefined : TRACKED_FILE;
    case "push":
      return push(options, shell);
    case "ls-remote":
      // With no remote named, it prints the URL of origin.
      if (options.operands.length === 0 || options.has("--get-url")) shell.footprint.light("private");
      return fetch(options, shell);
    case "fetch":
    case "pull":
      return fetch(options, shell);
    case "clone":
      shell.footprint.readFilesOf(repositoryIn(options.operands[0] ?? "") ?? UNKNOWN);
      for (const path of options.operands.slice(1)) shell.write(path);
      return request(options.operands[0] ?? UNKNOWN, shell);
    case "config":
      return config(options, shell);
    case "remote":
      return remote(options, shell);
    default:
      if (!HARMLESS_ACTION.test(`${command} ${args[0] ?? ""}`)) shell.unknown();
  }
}

export const git: Program = (args, shell) => {
  const options = new Options(args, "-C -c", true);
  const [command, ...rest] = options.operands;
  const isPlain = options.hasOnly("-C -c -P --no-pager --no-optional-locks --version -v --help");
  if (!isPlain || !options.values("-c").every((setting) => HARMLESS_SETTING.test(setting))) shell.unknown();
  if (command === undefined) return undefined;
  return shell.apart(() => {
    for (const directory of options.values("-C")) changeDirectory(directory, shell);
    return runSubcommand(command, rest, shell);
  });
};
