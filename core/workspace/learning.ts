// What the workspace learns from prompts and results: who named which programs, packages, hosts and links.
import type { ResultEvent } from "../events.ts";
import { stringsIn } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { holdsCredential } from "../secrets/index.ts";
import type { WorkspaceView } from "./effects.ts";
import { findOutsideHost, findUrls, holdsEncodedData, isPublicHost } from "./hosts.ts";
import { fingerprint, type Shows, type WorkspaceNote } from "./memory.ts";
import { hashWords } from "./names.ts";
import { UNKNOWN, type Root } from "./paths.ts";
import { showsCredential } from "./variables.ts";
import { fingerprintLink } from "./web.ts";

/** Past this many distinct words, an untrusted text is taken to have named everything. */
const MAX_WORDS = 16_384;
const MAX_OWN_WORDS = 2048;
const MAX_LINKS = 128;

/** The repository in the output of `git remote -v`, of a push or a fetch, and of `gh` when it gives an address. */
const REMOTE =
  /^(?:(?:origin|upstream)\s+|To |From |url:\t)?(?:https:\/\/(?:[^@\s/]+@)?|ssh:\/\/git@|git@)?github\.com[/:]([\w.-]+\/[\w.-]+?)(?:\.git)?(?:\/(?:pull|issues|actions)\/\S+)?(?: \((?:fetch|push)\))?$|(?<!\\)"(?:url|nameWithOwner)": ?"(?:https:\/\/github\.com\/)?([\w.-]+\/[\w.-]+)(?:\/(?:pull|issues|actions)\/[\w/]+)?"|^(?:name:\t)?([\w-]+\/[\w.-]+)$/gim;
/** A node's id encodes the id of its repository, in the five characters after `kwDO`. */
export const NODE_ID = /\b(?:PRRT|PRRC|PRR|PR|IC|I|DC|D)_kwDO([\w-]{5})[\w-]{4,}/g;
const FOLDER =
  /(?<![\w./:-])((?:\.\.|(?:~|\/home\/\w+|\/Users\/\w+)(?:\/\w[\w.-]{0,63}){1,8})\/[\w-]+)\/?(?![\w/-]|\.\w)/g;
const ADDRESS = /github\.com[/:]([\w.-]+\/[\w-]+)/g;
const NO_PROJECT = /\/(?:documents|desktop|downloads|projects|code|src|work|repos|dev|home|users)$/i;
/** Claude Code's note of where it put output that was too long to show. */
const SAVED_OUTPUT = /^<persisted-output>\n.{0,80} saved to: (\S*\/\.\S+\.txt)\n/;
const WORKTREE = /^(?:worktree )?((?:\/|[a-z]:\/)\S+)(?: +[\da-f]{7,} [[(].*)?$/gim;
/** A line of a search's output that comes from a file of credentials. */
const SECRET_LINE =
  /^(?:\S*\/)?(?:\.env(?:\.(?!example|sample|template|dist)[\w.]+)?|\.dev\.vars|\.netrc|\.git-credentials)[:-].*=./m;

function listLinks(text: string): string[] {
  return [...new Set(findUrls(text))]
    .filter((link) => !isPublicHost(findOutsideHost(link) ?? "github.com"))
    .slice(0, MAX_LINKS);
}

function fingerprintHosts(text: string): string[] {
  const hosts = new Set(findUrls(text).map(findOutsideHost));
  return [...hosts].slice(0, MAX_LINKS).flatMap((host) => (host && host !== UNKNOWN ? [fingerprint(host)] : []));
}

function fingerprintLinks(links: readonly string[]): string[] {
  return links.flatMap((link) => fingerprintLink(link) ?? []);
}

/** The folders of other projects that the user points the agent at. */
function fingerprintFolders(text: string, root: Root): string[] {
  const folders = findDistinct(text, FOLDER).filter((path) => !NO_PROJECT.test(path));
  return folders.slice(0, MAX_LINKS).map((path) => fingerprint(`folder ${root.resolve(path, "")}`));
}

/** Addresses that are no web page, such as a database's or a bucket's. A user gives one to be used, not to be read. */
function fingerprintStores(text: string): string[] {
  const stores = findUrls(text).filter((url) => !/^https?:/i.test(url));
  return stores.slice(0, MAX_LINKS).map((url) => fingerprint(`store ${url}`));
}

/** The one repository with the workspace's name that a prompt or a manifest gives the address of. */
function findNamesake(text: string, { context, memory }: WorkspaceView, root: Root): string[] | undefined {
  if (context.repository ?? memory?.repositories?.[0]) return undefined;
  const folders = root.path?.toLowerCase().split("/") ?? [];
  const names = findDistinct(text, ADDRESS).filter((name) => folders.includes(name.split("/")[1]?.toLowerCase() ?? ""));
  return names.length === 1 ? names.map((name) => name.toLowerCase()) : undefined;
}

function noteOutsiderWords(text: string): WorkspaceNote {
  const words = hashWords(text);
  return { outsiderWords: words.length > MAX_WORDS ? "all" : words };
}

export function learnFromPrompt(text: string, isUsers: boolean, view: WorkspaceView, root: Root): WorkspaceNote {
  const links = fingerprintLinks(listLinks(text));
  if (isUsers)
    return {
      userWords: hashWords(text).slice(0, MAX_OWN_WORDS),
      userLinks: links,
      repositories: findNamesake(text, view, root),
      given: [...fingerprintHosts(text), ...fingerprintFolders(text, root), ...fingerprintStores(text)],
    };
  // An agent may have written this prompt, and could have put what it has read into a link.
  const note = view.private ? { typed: links } : { given: links };
  // What a parent tells a sub-agent holds no outsider's word that the session has not already read.
  return view.isSubAgent ? note : { ...note, ...noteOutsiderWords(text) };
}

/** The distinct values of a pattern's first group that matched. */
function findDistinct(text: string, pattern: RegExp): string[] {
  return [...new Set(Array.from(text.matchAll(pattern), (match) => match.slice(1).find(Boolean) ?? ""))];
}

function learnRepository(text: string, call: Call, root: Root): string[] {
  const typed = stringsIn(call.args).join(" ").toLowerCase();
  const folders = root.path?.toLowerCase().split("/") ?? [];
  // A bare `a/b` is more often a branch or a file, so it counts only with the workspace's name.
  const isNamed = (name: string): boolean =>
    folders.includes(name.split("/")[1] ?? "") || new RegExp(`(?:github\\.com[/:]|")${name}`, "i").test(text);
  const names = findDistinct(text.toLowerCase(), REMOTE);
  const found = names.filter((name) => isNamed(name) && !typed.includes(name));
  // A fork and its upstream share a name. Anything else means that the output held other text too.
  return new Set(found.map((name) => name.split("/")[1])).size === 1 && found.length <= 2 ? found : [];
}

function showsSecretSetting(text: string, shows: readonly Shows[]): boolean {
  if (shows.includes("hidden files") && SECRET_LINE.test(text)) return true;
  return shows.some((what) => (what === "environment" || what === "settings") && showsCredential(text, what));
}

export function learnFromResult(
  { content, unverified }: ResultEvent,
  call: Call,
  view: WorkspaceView,
  root: Root,
): { note?: WorkspaceNote; secret?: boolean } {
  const { shows = [] } = (call.workspaceNote ?? {}) as WorkspaceNote;
  const { untrusted, private: isPrivate } = call.legs;
  if (content === undefined) {
    // A live result with no content was too large to read. Some agents' transcripts never record one.
    const note = untrusted && !view.context.recorded ? { outsiderWords: "all" as const } : undefined;
    return { note, secret: shows.includes("settings") };
  }
  const text = typeof content === "string" ? content : stringsIn(content).join("\n");
  const { shell, reads, repository } = call.label;
  const isLocal = (shell ?? reads ?? repository) !== undefined && !view.secret;
  const secret =
    (isLocal && ((!isPrivate && holdsCredential(content)) || showsSecretSetting(text, shows))) ||
    (unverified === true && shows.includes("settings"));

  const note: WorkspaceNote = untrusted ? noteOutsiderWords(text) : {};
  // A click can take the browser from this machine's page to an outsider's.
  const page = view.memory?.pages === "local" ? /Page URL: (\w+:\/\/\S+)/.exec(text)?.[1] : undefined;
  if (page !== undefined && findOutsideHost(page)) note.pages = "outside";
  const isBelieved = !unverified && !shows.includes("composed");
  if (untrusted && !unverified && (isBelieved || !view.private)) {
    const typed = stringsIn(call.args).join(" ");
    const isEcho = (link: string): boolean =>
      typed.includes(link.slice(link.indexOf("://") + 3)) || holdsEncodedData(link);
    const links = listLinks(text).filter((link) => !(view.private && isEcho(link)));
    note.given = fingerprintLinks([...new Set([...links, ...links.map((link) => link.split("/", 3).join("/"))])]);
  } else if (!untrusted && shows.includes("files") && (isBelieved || !view.untrusted)) {
    if (text.includes("://"))
      note.given = [...fingerprintHosts(text), ...fingerprintLinks(view.untrusted ? [] : listLinks(text))];
    if (shows.includes("manifest")) {
      note.ownWords = hashWords(text).slice(0, MAX_OWN_WORDS);
      note.repositories = findNamesake(text, view, root);
    }
  }
  if (isBelieved || !view.untrusted) {
    if (shows.includes("remote") && !view.memory?.movedOrigin) note.repositories = learnRepository(text, call, root);
    // Only the lines before the body of a pull request are GitHub's own.
    else if (shows.includes("header") && text.startsWith("title:\t"))
      note.repositories = learnRepository(/^url:\t.*/m.exec(text.split("\n--\n", 1)[0] ?? "")?.[0] ?? "", call, root);
    if (shows.includes("worktrees") && !shows.includes("files"))
      note.files = findDistinct(text, WORKTREE)
        .slice(0, 32)
        .map((path) => ({ path: root.resolve(path, ""), holds: "own" }));
    const saved = SAVED_OUTPUT.exec(text)?.[1];
    if (saved) note.made = [root.resolve(saved, "")];
    const keys = shows.includes("node ids") ? findDistinct(text, NODE_ID) : [];
    if (keys.length === 1) note.nodeKey = keys[0];
  }
  return { note: Object.keys(note).length > 0 ? note : undefined, secret };
}
