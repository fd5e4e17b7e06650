import { UNKNOWN } from "../../paths.ts";
import { isOutsideWorkspace, type Program, type Shell } from "../context.ts";
import { SOME_NAME } from "../environment.ts";
import { Options, setOf } from "../options.ts";
import { repositoryIn } from "./git.ts";
import { request } from "./network.ts";

const VALUES = `-R --repo -b --body -t --title -F --body-file --field -f --raw-field --input --notes-file -n --notes -X --method
  -H --header --head -B --base -q --jq --json --template -l --label -L --limit -S --search --state --hostname`;

const READS = "view list status diff checks checkout watch download";
const POSTS = "create comment edit review close reopen merge ready lock unlock rerun cancel run upload update-branch";
/** The commands that work within one repository. */
const GROUPS = "issue pr run workflow release label";
const NUMBER_FIELD = /^(?:\.\[\d*\])?\.(?:number|databaseId|headRefOid)$/;

function api(options: Options, shell: Shell, own: string | undefined, args: readonly string[]): void {
  const { footprint } = shell;
  const endpoint = options.operands[1] ?? "";
  const fields = options.values("-F --field");
  for (const path of options.values("--input")) shell.read(path);
  for (const field of fields) if (/^[^=]*=@/.test(field)) shell.read(field.slice(field.indexOf("=@") + 2));
  if (endpoint.includes("://")) return request(endpoint, shell);

  const [, name, rest = ""] = /^\/?repos\/([^/]+\/[^/?]+)\/?(.*)$/.exec(endpoint) ?? [];
  const isPlain = name !== undefined && !/\.\.\/|%2e/i.test(rest) && !rest.includes(UNKNOWN);
  const repository = !isPlain ? UNKNOWN : /^(?:\{owner\}\/\{repo\}|:owner\/:repo)$/.test(name) ? own : name;
  const sendsFields = options.has("-f --raw-field -F --field --input");
  const method = options.values("-X --method").at(-1)?.toUpperCase() ?? (sendsFields ? "POST" : "GET");
  const query = options.values("-f --raw-field -F --field").find((field) => field.startsWith("query="));
  const onlyAsks =
    endpoint === "graphql" && query !== undefined && !/mutation|^query=@/.test(query) && !query.includes(UNKNOWN);
  const isDiscussion = /^(?:issues|pulls|actions|check-|statuses|releases|labels|milestones)/.test(rest);

  if (method !== "GET" && !onlyAsks) {
    // Other routes can add a webhook or a collaborator, or make the repository public.
    footprint.postTo(isDiscussion || /^(?:contents|git)\//.test(rest) ? repository : UNKNOWN, args);
  } else if (isPlain && isDiscussion && !/^actions\/(?:secrets|variables)/.test(rest))
    footprint.readDiscussionOf(repository);
  else if (isPlain && /^(?:$|contents|git\/|commits|compare|branches|tags|readme)/.test(rest))
    footprint.readFilesOf(repository);
  else footprint.light("untrusted", "private");
}

export const gh: Program = (args, shell) => {
  const { footprint } = shell;
  // The same letter is a switch to one command and takes a value in another.
  const options = new Options(args, args[0] === "api" ? VALUES : VALUES.replace(" -f ", " "));
  const [group = "", action = "", ...operands] = options.operands;
  const own = isOutsideWorkspace(shell) ? UNKNOWN : undefined;
  if (options.has("--hostname") || options.operands.some((word) => word[0] === UNKNOWN)) shell.unknown();
  if (options.values("-q --jq --template").some((filter) => /(?<![.\w])(?:env|ENV)\b/.test(filter)))
    footprint.light("private");
  if (group === "api") return api(options, shell, own, args);

  const named = [
    ...options.values("-R --repo").map((name) => repositoryIn(name) ?? name.replace("{owner}/{repo}", "")),
    ...operands.filter((word) => word.includes("://") || group === "repo").map((word) => repositoryIn(word) ?? word),
  ].filter((name) => name !== "");
  const repository = new Set(named).size > 1 ? UNKNOWN : (named[0] ?? own);
  const searchesOne =
    group === "search" && named.length > 0 && /^(?:issues|prs)$/.test(action) && !/:|--owner/.test(args.join());
  // A host in the name sends the request there.
  if (named.some((name) => name.split("/").length > 2)) footprint.light("outbound");

  if (group === "" || group === "help" || group === "version" || (args.length === 3 && args[2] === "--help")) return;
  if (setOf(GROUPS).has(group) && setOf(POSTS).has(action)) {
    for (const path of options.values("-F --body-file --notes-file")) shell.read(path.replace(/^[^=]*=@/, ""));
    if (group === "release") for (const path of operands.slice(1)) shell.read(path.split("#", 1)[0] as string);
    footprint.postTo(repository, [...args, shell.stdin]);
  } else if ((setOf(GROUPS).has(group) && setOf(READS).has(action)) || searchesOne) {
    footprint.readDiscussionOf(repository);
    return NUMBER_FIELD.test(options.values("-q --jq").join()) ? SOME_NAME : undefined;
  } else if (group === "repo" && (action === "view" || action === "clone")) footprint.readFilesOf(repository);
  else if (group === "search" || group === "status" || action === "list" || action === "view")
    footprint.light("untrusted", "private");
  else if (group === "auth" && action === "status" && options.hasOnly("") && args.length === 2) return;
  else if (group === "auth" && (action === "token" || action === "status")) footprint.light("private");
  else shell.unknown();
};
