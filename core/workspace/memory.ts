import { digestOfText } from "../digest.ts";
import { memoize } from "../memoize.ts";
import { addWords, allWords, hasName, hasWord, type WordSet } from "./names.ts";
import { UNKNOWN } from "./paths.ts";

/** What is known of a file or folder that the session wrote. A file with nothing to note has no record. */
export interface WrittenFile {
  /** A resolved path. `UNKNOWN` stands for any file. */
  path: string;
  /** What reading it gives, where its place would say otherwise. `foreign` is an outsider's code or text. */
  holds?: "own" | "private" | "secret" | "foreign";
  /** It is a checkout of this repository, as `owner/name`. Empty for the session's own. */
  origin?: string;
  /** The outside hosts in it that neither the user nor the repository named. */
  hosts?: string[];
  /** It names a host or a dependency that only untrusted text named. */
  lured?: true;
  /** It has code that uses the network, or a setting that tells a program where to connect. */
  network?: true;
  /** One of those hosts is where that code or setting connects to. */
  aimed?: true;
  /** Its text was decoded or downloaded, or it runs text that was. */
  hidden?: true;
  /** It holds text that may have a credential in it, such as the address of a remote. */
  mayHoldSecret?: true;
  /** It has code that reads a credential file. */
  readsSecret?: true;
  /** It has Markdown or HTML for an image, or a link that such an image could load. */
  image?: true;
  link?: true;
  /** It was written after untrusted text was read. */
  steered?: true;
  /** The session wrote all of it, and it is a script. */
  script?: true;
  /** The whole of a short script, so that running it can be judged by what it does. */
  text?: string;
}

/** What the workspace remembers of one session. It is bounded, and holds no text of a prompt or a result. */
export interface WorkspaceMemory {
  files?: WrittenFile[];
  /** The words of untrusted text. */
  outsiderWords?: WordSet;
  /** The words of the user's prompts and the project's manifests, and the programs that have run. */
  ownWords?: WordSet;
  ownWordCount?: number;
  /** The words of the user's prompts alone. */
  userWords?: WordSet;
  /** Hosts, links, folders and other names, by fingerprint. True: the session was given it. False: the agent came up with it first. */
  given?: Record<string, boolean>;
  givenCount?: number;
  /** The fingerprints of the links in the user's prompts. */
  userLinks?: string[];
  /** The site of each given link that was opened while private data was at stake. */
  opened?: string[];
  /** The session's repository and its upstream, as `owner/name` in lower case, as far as the session has shown them. */
  repositories?: string[];
  /** Repositories that were taken for the session's own by their name alone. The agent may have guessed wrong. */
  namesakes?: string[];
  /** The part of GitHub's node ids that stands for that repository. */
  nodeKey?: string;
  /** The session has pointed `origin` at another place. */
  movedOrigin?: true;
  /** A fork's commits have been fetched, or are in the working tree. */
  fork?: "fetched" | "checked out";
  /** Where the pages that tools have opened were. */
  pages?: "local" | "outside";
  /** The kinds of command that have run the session's network code or a fork's code, and so are not refused again. */
  reported?: string[];
}

/**
 * `files`: only the project's files. `manifest`: one of them names its tools. `remote`: the repository's address, and `header` the same above an outsider's text.
 * `node ids`: the ids of its threads. `worktrees`: its other folders. `hidden files`: lines that a search
 * found in them. `environment` and `settings`: some variables, or lines of `.env`. `composed`: also text that the agent made up.
 */
export type Shows =
  | "files"
  | "manifest"
  | "remote"
  | "header"
  | "node ids"
  | "worktrees"
  | "hidden files"
  | "environment"
  | "settings"
  | "composed";

/** What one event adds to the memory. */
export interface WorkspaceNote
  extends Pick<
    WorkspaceMemory,
    "files" | "userLinks" | "opened" | "reported" | "namesakes" | "fork" | "movedOrigin" | "pages"
  > {
  outsiderWords?: number[] | "all";
  ownWords?: number[];
  /** They count as `ownWords` too. */
  userWords?: number[];
  given?: string[];
  typed?: string[];
  repositories?: string[];
  nodeKey?: string;
  /** Temporary files and folders that the session made. They hold only data that it had already read. */
  made?: readonly string[];
  /** The programs in the call that nothing describes, as keys of `commands` would name them. Not remembered. */
  unknown?: string[];
  /** What the call's result can teach. It is for `inspect`, and is not remembered. */
  shows?: Shows[];
}

const MAX_FILES = 256;
const MAX_SCRIPTS = 8;
const MAX_HOSTS_PER_FILE = 8;
/** A fuller filter would vouch for words that it never held. */
const MAX_OWN_WORDS = 8192;
const MAX_GIVEN = 4096;
const MAX_LISTED = 64;

/** Finding a link or host in the memory lets a call through, so this hash is one that nobody can forge. */
export const fingerprint = memoize((text) => digestOfText(text).slice(0, 20));

export function wasGiven(memory: WorkspaceMemory, linkOrHost: string): boolean {
  return memory.given?.[fingerprint(linkOrHost)] === true;
}

/** Whether untrusted text named a program or package that the user and the project did not. */
export function onlyOutsiderNamed(memory: WorkspaceMemory, name: string): boolean {
  return hasName(memory.outsiderWords, name) && !hasName(memory.ownWords, name);
}

/** Whether running the file could send data to a place that an outsider chose. */
export function canSend(file: WrittenFile): boolean {
  return Boolean(file.lured ?? file.hidden ?? file.aimed);
}

const HOLDS_RANK = [undefined, "own", "foreign", "private", "secret"];

/** A file keeps all that was ever noted of it, because the write that seemed to replace it may have failed. */
export function mergeFiles(older: WrittenFile | undefined, newer: WrittenFile): WrittenFile {
  if (!older) return newer;
  const merged = { ...older, ...newer };
  if (newer.text === undefined) delete merged.text;
  if (HOLDS_RANK.indexOf(older.holds) > HOLDS_RANK.indexOf(newer.holds)) merged.holds = older.holds;
  if (older.hosts && newer.hosts) merged.hosts = [...new Set([...older.hosts, ...newer.hosts])];
  if (merged.hosts && merged.hosts.length > MAX_HOSTS_PER_FILE) return { ...merged, hosts: [UNKNOWN] };
  return merged;
}

function addFile(files: WrittenFile[], file: WrittenFile): void {
  const at = files.findIndex(({ path }) => path === file.path);
  files.push(mergeFiles(at < 0 ? undefined : files.splice(at, 1)[0], { ...file }));
  if (file.text !== undefined) delete files.filter(({ text }) => text !== undefined).at(-1 - MAX_SCRIPTS)?.text;
  if (files.length <= MAX_FILES) return;
  // The oldest record goes. What made it dangerous is from then on taken to be true of any file.
  const [{ text: _text, holds, ...oldest }] = files.splice(files[0]?.path === UNKNOWN ? 1 : 0, 1) as [WrittenFile];
  const isPrivate = holds === "secret" || holds === "private";
  if (isPrivate) addFile(files, { ...oldest, holds, path: UNKNOWN });
  else if (canSend(oldest) || oldest.image || oldest.mayHoldSecret || holds === "foreign")
    addFile(files, { ...oldest, ...(holds === "foreign" && { hidden: true }), path: UNKNOWN });
}

/** Whether a write adds a way to send that the session's files did not already have. */
export function isNewDanger({ files = [] }: WorkspaceMemory, file: WrittenFile): boolean {
  const isKnown = (host: string): boolean =>
    files.some((earlier) => earlier.steered && canSend(earlier) && earlier.hosts?.includes(host));
  return file.readsSecret === true || (canSend(file) && (file.hidden === true || !file.hosts?.every(isKnown)));
}

function addSources(memory: WorkspaceMemory, hashes: readonly string[], isGiven: boolean): void {
  const given = (memory.given ??= {});
  for (const hash of hashes) {
    if (hash in given || (memory.givenCount ?? 0) >= MAX_GIVEN) continue;
    given[hash] = isGiven;
    memory.givenCount = (memory.givenCount ?? 0) + 1;
  }
}

/** Changes `earlier` in place. */
export function remember(earlier: WorkspaceMemory | undefined, note: WorkspaceNote): WorkspaceMemory {
  const memory = earlier ?? {};
  for (const path of note.made ?? []) addFile((memory.files ??= []), { path, holds: "own" });
  const { files, outsiderWords, userWords, ownWords = userWords, given, typed, userLinks, opened, reported } = note;
  if (reported) memory.reported = [...(memory.reported ?? []), ...reported].slice(-MAX_LISTED);
  if (note.fork === "checked out" || files?.some((file) => isNewDanger(memory, file))) delete memory.reported;
  if (files) for (const file of files) addFile((memory.files ??= []), file);
  if (outsiderWords)
    memory.outsiderWords = outsiderWords === "all" ? allWords() : addWords(memory.outsiderWords, outsiderWords);
  if (ownWords && (memory.ownWordCount ?? 0) < MAX_OWN_WORDS) {
    const added = ownWords.filter((hash) => !hasWord(memory.ownWords, hash));
    memory.ownWords = addWords(memory.ownWords, added);
    if (userWords) memory.userWords = addWords(memory.userWords, userWords);
    memory.ownWordCount = (memory.ownWordCount ?? 0) + added.length;
  }
  if (typed) addSources(memory, typed, false);
  if (given) addSources(memory, given, true);
  if (userLinks) memory.userLinks = [...(memory.userLinks ?? []), ...userLinks].slice(-MAX_LISTED);
  if (opened) memory.opened = [...(memory.opened ?? []), ...opened].slice(0, MAX_LISTED);
  if (note.repositories)
    memory.repositories = [...new Set([...(memory.repositories ?? []), ...note.repositories])].slice(0, MAX_LISTED);
  if (note.namesakes) memory.namesakes = [...(memory.namesakes ?? []), ...note.namesakes].slice(0, MAX_LISTED);
  if (note.nodeKey) memory.nodeKey ??= note.nodeKey;
  if (note.pages && memory.pages !== "outside") memory.pages = note.pages;
  if (note.movedOrigin) memory.movedOrigin = true;
  if (note.fork && memory.fork !== "checked out") memory.fork = note.fork;
  return memory;
}
