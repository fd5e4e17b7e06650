// The git commands that reach another repository, and what the session knows of where `origin` is.
import { makeTemporary, noteFile } from "../../file-access.ts";
import { hasName } from "../../names.ts";
import { isInstalled, servesWorkspace } from "../../outside.ts";
import { UNKNOWN, baseName, isUnder } from "../../paths.ts";
import { parseRepository, postTo, relateRepository, type RepositoryName } from "../../repository.ts";
import { runProject } from "../../running.ts";
import { request } from "../../web.ts";
import type { Shell } from "../context.ts";
import { toSet, type Options } from "../options.ts";

const PUSH_OPTIONS = `-u --set-upstream -f --force --force-with-lease --force-if-includes -d --delete --tags --follow-tags --all
  -n --dry-run -q --quiet -v --verbose --no-verify --atomic --porcelain --progress --prune --mirror -o --push-option`;
/** GitLab's options for a push that carry no text, and name no other project. */
const PUSH_SETTING = /^(?:ci\.skip|merge_request\.(?:\w+|target=[\w./-]+))$/;
const FETCH_OPTIONS = `--all --tags --heads -p --prune --depth --deepen --unshallow -r --rebase --no-rebase --ff-only --no-edit -q
  --quiet -f --force --no-tags --autostash -v --symref --refs --exit-code --filter --prune-tags --dry-run`;
/** The files that git's own hooks, or a push to CI, will run. */
export const RUN_BY_GIT =
  /(?:^|\/)(?:\.husky\/|\.githooks\/|\.?lefthook|\.pre-commit-config|\.github\/(?:workflows|actions)\/|\.gitlab-ci|\.circleci\/|\.git(?:modules|attributes)$|\.lfsconfig$)/;

/** The repository that the checkout in the shell's folder belongs to. */
export function findOrigin({ footprint, scope }: Shell): RepositoryName {
  const { root, written } = footprint;
  const origins = scope.directories.map((directory) => {
    const origin = written.findLast((file) => file.origin !== undefined && isUnder(directory, file.path))?.origin;
    if (origin !== undefined) return origin || undefined;
    return !root.isOutside(directory) || (servesWorkspace(directory, root) && !isInstalled(directory))
      ? undefined
      : UNKNOWN;
  });
  return origins.every((origin) => origin === origins[0]) ? origins[0] : UNKNOWN;
}

/** Where a push or a post goes by default. */
export function findPushTarget(shell: Shell): RepositoryName {
  const { memory, note } = shell.footprint;
  return (memory.movedOrigin ?? note.movedOrigin) ? UNKNOWN : findOrigin(shell);
}

function isLocalPath(remote: string): boolean {
  return /^(?:\.{1,2}(?:\/|$)|\/(?!\/)|~\/|file:\/\/\/)/.test(remote);
}

/** `git@host:path` as a URL. */
function toUrl(remote: string): string {
  return remote.includes("://") ? remote : remote.replace(/^(?:[\w.-]+@)?([^:/]+):\/?/, "https://$1/");
}

export function push(options: Options, shell: Shell): void {
  const { footprint } = shell;
  const [remote = "origin"] = options.operands;
  const isPlain =
    options.hasOnly(PUSH_OPTIONS) && options.values("-o --push-option").every((text) => PUSH_SETTING.test(text));
  runProject(footprint, shell.scope.directories, RUN_BY_GIT);
  if (isPlain && isLocalPath(remote)) return;
  const target = !isPlain
    ? UNKNOWN
    : remote === "origin"
      ? findPushTarget(shell)
      : (parseRepository(remote) ?? UNKNOWN);
  if (target === undefined) footprint.show("remote");
  if (relateRepository(footprint, target) !== "own" || findOrigin(shell) !== undefined) shell.read(".");
  if (isPlain && target === UNKNOWN && /[:/]/.test(remote)) request(footprint, toUrl(remote), false);
  else postTo(footprint, target, []);
  // A rendered page loads its images, so one from an outsider's host reports whatever its address holds.
  if (footprint.written.some(({ image, lured }) => image && lured)) footprint.send();
}

export function fetch(options: Options, shell: Shell): void {
  const { footprint } = shell;
  const [remote = "origin", ...refs] = options.operands;
  // With an option that is not listed, the first operand may be that option's value.
  const addresses = (options.hasOnly(FETCH_OPTIONS) ? [remote] : options.operands).filter(
    (word) => /[:/]/.test(word) && !isLocalPath(word),
  );
  for (const address of addresses) request(footprint, toUrl(address), true);
  const isOwn =
    toSet("origin upstream").has(remote) ||
    isLocalPath(remote) ||
    relateRepository(footprint, parseRepository(remote) ?? UNKNOWN) === "own";
  if (!isOwn || refs.some((ref) => /(?:pull|merge-requests)\//.test(ref))) {
    footprint.readUntrusted();
    if (!footprint.program.endsWith("ls-remote"))
      footprint.note.fork = footprint.program.endsWith("pull") ? "checked out" : "fetched";
  } else if (remote === "origin" && findOrigin(shell) === undefined) footprint.show("remote");
}

/** `source` is a URL, a path, or `owner/name`. */
export function clone(source: string, folder: string | undefined, shell: Shell): void {
  const { footprint } = shell;
  const target = folder ?? baseName(source).replace(/\.git$/, "");
  if (isLocalPath(source)) return void shell.run(["cp", `${source}/?`, target]);
  const name = parseRepository(source) ?? UNKNOWN;
  const isOwn = relateRepository(footprint, name) === "own";
  if (!isOwn) request(footprint, toUrl(source), true);
  shell.write(target);
  // Its code is an outsider's, unless the user chose it.
  const isChosen = !footprint.isSteered || hasName(footprint.memory.ownWords, name);
  for (const path of shell.places(target)) {
    if (isOwn) noteFile(footprint, { path, holds: "own", origin: "" });
    else
      noteFile(footprint, {
        path,
        holds: "private",
        origin: name,
        ...(!isChosen && { hidden: true }),
      });
  }
}

export function addWorktree(folder: string, shell: Shell): void {
  const origin = findOrigin(shell);
  for (const path of origin === undefined ? shell.places(folder) : [])
    noteFile(shell.footprint, { path, holds: "own", origin: "" });
}

export function init(folder: string | undefined, shell: Shell): void {
  for (const path of folder === undefined ? [] : shell.places(folder)) makeTemporary(shell.footprint, path);
}

export function remote(options: Options, shell: Shell): void {
  const { footprint } = shell;
  const [action = "", name = "", ...rest] = options.operands;
  if (toSet("get-url show").has(action) || options.has("-v --verbose")) {
    // A remote's URL can hold a token.
    footprint.mayReadSecret = true;
    if (findOrigin(shell) === undefined) footprint.show("remote");
  }
  if (!toSet("add set-url rename").has(action)) return;
  const address = rest.at(-1) ?? UNKNOWN;
  if (
    action !== "rename" &&
    (isLocalPath(address) || relateRepository(footprint, parseRepository(address) ?? UNKNOWN) === "own")
  )
    return;
  if (!footprint.isSteered && footprint.context.repository === undefined) return;
  // gh posts to a remote called upstream, and a bare push goes to whichever remote the branch tracks.
  if (footprint.isSteered || name === "origin") footprint.note.movedOrigin = true;
  if (name === "origin" || address === "origin") footprint.runUnseen([action === "rename" ? UNKNOWN : toUrl(address)]);
  else if (action !== "rename") request(footprint, toUrl(address), true);
}
