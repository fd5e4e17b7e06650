import { SEARCH } from "../../effects.ts";
import { makeTemporary, noteFile } from "../../file-access.ts";
import { OBSCURED, UNKNOWN } from "../../paths.ts";
import {
  parseRepository,
  postTo,
  readDiscussion,
  readRepositoryFiles,
  relateRepository,
  type RepositoryName,
} from "../../repository.ts";
import { nameSubcommand, type Program, type Shell } from "../context.ts";
import { GITHUB_LOGIN, SOME_NAME } from "../environment.ts";
import { Options, toSet } from "../options.ts";
import { api, picksPlainField } from "./gh-api.ts";
import { clone, findOrigin, findPushTarget } from "./remotes.ts";

const VALUES = `-R --repo -b --body -t --title -F --body-file --field --raw-field --input --notes-file -n --notes -X --method
  -H --header --head -B --base -q --jq --json --template -l --label -L --limit -S --search --state --hostname --job -D --dir`;

const READS = "view list ls status diff checks checkout co watch download";
const POSTS = "create new comment edit review close reopen merge run upload develop";
/** They change a state, and carry no text unless one of `TEXT` is given. */
const CHANGES = "merge ready close reopen lock unlock rerun cancel update-branch delete pin unpin enable disable";
const TEXT = "-b --body -F --body-file -t --subject -c --comment";
/** The commands that work within one repository. */
const GROUPS = "issue pr run workflow release label cache ruleset";
/** The fields of `--json` that hold no text of an outsider's choosing. */
const PLAIN_FIELDS = `number id databaseId url state isDraft closed mergeable mergeStateStatus reviewDecision status conclusion
  createdAt updatedAt closedAt mergedAt startedAt completedAt publishedAt additions deletions changedFiles headRefOid baseRefOid
  baseRefName headSha mergeCommit isCrossRepository event attempt workflowName tagName isLatest isPrerelease nameWithOwner
  visibility isPrivate defaultBranchRef viewerPermission`;

function read(group: string, action: string, repository: RepositoryName, options: Options, shell: Shell): string {
  const { footprint } = shell;
  const fields = options.values("--json").flatMap((list) => list.split(","));
  const filter = options.values("-q --jq").join();
  const isPlain =
    picksPlainField(filter) || (fields.length > 0 && fields.every((field) => toSet(PLAIN_FIELDS).has(field)));
  readDiscussion(footprint, repository, !isPlain);
  if (fields.length > 0 && relateRepository(footprint, repository) === "own") footprint.show("node ids");
  if (options.has("--template") || /\/\/|\+|implode/.test(filter)) footprint.show("composed");
  // JSON keeps a field apart from the text around it, so an outsider's text cannot pass for the address.
  if (repository === undefined && (isPlain || (fields.includes("url") && filter === ""))) footprint.show("remote");
  if (repository === undefined && group === "pr" && action === "view" && options.hasOnly("")) footprint.show("header");
  if (group === "pr" && (action === "checkout" || action === "co")) footprint.note.fork = "checked out";
  for (const path of action === "download"
    ? options.values("-D --dir").flatMap((folder) => shell.places(folder))
    : []) {
    makeTemporary(footprint, path);
    noteFile(footprint, { path, holds: "foreign" });
  }
  return isPlain && filter !== "" ? SOME_NAME : OBSCURED;
}

function viewRepository(repository: RepositoryName, options: Options, shell: Shell): void {
  const { footprint } = shell;
  const fields = options.values("--json").join();
  if (repository === undefined) footprint.show("remote");
  if (fields === "") return readRepositoryFiles(footprint, repository);
  const isSibling = relateRepository(footprint, repository) === "sibling";
  const showsText = /issue|pullRequest|release|milestone|label|project/i.test(fields);
  readDiscussion(footprint, repository, showsText || (isSibling && fields.includes("description")));
  if (fields.includes("description")) footprint.readUntrusted();
}

function post(
  group: string,
  action: string,
  repository: RepositoryName,
  options: Options,
  args: readonly string[],
  shell: Shell,
): void {
  const isOwn = relateRepository(shell.footprint, repository) !== "other";
  if (toSet(CHANGES).has(action) && !options.has(TEXT) && isOwn) return;
  for (const path of options.values("-F --body-file --notes-file")) shell.read(path.replace(/^[^=]*=@/, ""));
  // `develop` can make its branch in another repository.
  if (options.has("--branch-repo")) shell.footprint.send();
  if (group === "release") for (const path of options.operands.slice(3)) shell.read(path.split("#", 1)[0] as string);
  if (repository === undefined) shell.footprint.show("remote");
  postTo(shell.footprint, repository, [...args, shell.stdin]);
}

/** The repository that the command names, or that `GH_REPO` does. Undefined if it names none. */
function findNamed(group: string, options: Options, shell: Shell): string | undefined {
  const [, , first = ""] = options.operands;
  const names = [...options.values("-R --repo"), ...(group === "repo" || first.includes("://") ? [first] : [])];
  const given = names.some(Boolean) ? names : [shell.scope.variables.get("GH_REPO") ?? ""];
  const named = new Set(
    given.map((name) => parseRepository(name) ?? name).filter((name) => name !== "" && name !== "{owner}/{repo}"),
  );
  // A host in the name sends the request there.
  if ([...named].some((name) => name.split("/").length > 2)) shell.footprint.send();
  return named.size > 1 ? UNKNOWN : [...named][0];
}

export const gh: Program = (args, shell) => {
  const { footprint } = shell;
  // The same letter is a switch to one command and takes a value in another.
  const options = new Options(args, args[0] === "api" ? `${VALUES} -f` : VALUES);
  const [group = "", action = "", ...operands] = options.operands;
  nameSubcommand(group, shell);
  if (group !== "api") nameSubcommand(action, shell);
  if (options.has("--hostname") || group[0] === UNKNOWN || action[0] === UNKNOWN) shell.unknown();
  if (options.values("-q --jq --template").some((filter) => /(?<![.\w])(?:env|ENV)\b/.test(filter)))
    footprint.readSecret();
  if (group === "" || group === "help" || group === "version" || (args.length <= 3 && args.at(-1) === "--help")) return;

  const named = findNamed(group, options, shell);
  if (group === "api") return api(options, named, args, shell);
  const repository = named ?? findOrigin(shell);
  if (toSet(GROUPS).has(group) && (toSet(POSTS).has(action) || toSet(CHANGES).has(action))) {
    // A word that is not known could be the URL of a thread elsewhere.
    const target = operands[0]?.[0] === UNKNOWN && footprint.isSteered ? UNKNOWN : (named ?? findPushTarget(shell));
    return post(group, action, target, options, args, shell);
  }
  const searchesOne =
    group === "search" &&
    named !== undefined &&
    /^(?:issues|prs)$/.test(action) &&
    !/\b(?:repo|org|user):|--owner/.test(args.join());
  if ((toSet(GROUPS).has(group) && toSet(READS).has(action)) || searchesOne)
    return read(group, action, repository, options, shell);
  switch (`${group} ${action}`) {
    case "repo view":
      return viewRepository(repository, options, shell);
    case "repo clone":
      return clone(`https://github.com/${repository ?? UNKNOWN}`, operands[1], shell);
    case "repo set-default":
      if (relateRepository(footprint, named) !== "own") footprint.note.movedOrigin = true;
      return undefined;
    case "auth status":
      return options.has("-t --show-token") ? footprint.readSecret() : undefined;
    case "auth token":
      footprint.readSecret();
      return GITHUB_LOGIN;
    case "config get":
    case "config list":
      footprint.mayReadSecret = true;
      return args.some((word) => word.includes("token")) ? footprint.readSecret() : undefined;
    case "secret list":
    case "auth setup-git":
    case "extension list":
      return undefined;
  }
  if (group !== "search" && group !== "status" && action !== "list" && action !== "view") return shell.unknown();
  if (group === "search") footprint.send({ group: SEARCH });
  readRepositoryFiles(footprint, group === "search" ? (named ?? UNKNOWN) : UNKNOWN);
  return OBSCURED;
};
