// Applies the keys of a label that say which arguments hold files, URLs and repositories.
import { isObject, parsePath, stringsIn, valuesAt, type JsonObject } from "../json.ts";
import { LOCALHOST, SEARCH } from "./effects.ts";
import { readFile, searchFolder, showFile } from "./file-access.ts";
import type { Footprint } from "./footprint.ts";
import { findOutsideHost, findUrls } from "./hosts.ts";
import { UNKNOWN, expandBraces } from "./paths.ts";
import { findImageParts, postTo, readDiscussion, readRepositoryFiles, type RepositoryName } from "./repository.ts";
import { runProject } from "./running.ts";
import { DECODES, NETWORK_CODE } from "./scripts/patterns.ts";
import { picksPlainSetting, searchFinds, takesEveryFile } from "./search.ts";
import type { WorkspaceLabel } from "./settings.ts";
import { checkUrl, isPublicPageLink, request } from "./web.ts";
import { patchFiles, writeFile } from "./written.ts";

const NONE: readonly string[] = [];
/** The arguments in which tools take the whole of a new file. */
const WHOLE_TEXT = ["content", "contents", "file_text"];
/** Arguments of an editing tool that are not written to the file. */
const NOT_WRITTEN = /^old|path|^(?:instruction|description|explanation|message|hook_cwd)$/i;

function listTexts(args: JsonObject, names: readonly string[] | undefined): readonly string[] {
  if (!names) return NONE;
  const texts: string[] = [];
  for (const name of names) {
    const value = name === "." ? "" : args[name];
    if (typeof value === "string") texts.push(value);
    else if (value !== undefined || name.includes(".")) {
      // Some agents key their changes by path.
      const values = isObject(value) ? Object.keys(value) : valuesAt(args, parsePath(name));
      for (const each of values) if (typeof each === "string") texts.push(each);
    }
  }
  return texts;
}

function listNewTexts(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(listNewTexts);
  return isObject(value)
    ? Object.keys(value).flatMap((key) => (NOT_WRITTEN.test(key) ? [] : listNewTexts(value[key])))
    : [];
}

/** The new text of a script whose whole text is known, after an edit that replaces one piece of it. */
function editScript({ written }: Footprint, path: string, { old_string, new_string }: JsonObject): string | undefined {
  if (typeof old_string !== "string" || typeof new_string !== "string") return undefined;
  const pieces = written.findLast((file) => file.path === path)?.text?.split(old_string);
  return pieces?.length === 2 ? pieces.join(new_string) : undefined;
}

/** All that Claude Code's `permissions` are written with: rules such as `"Bash(ls:*)"`, their lists, and punctuation. */
const PERMISSION_PARTS = /"(?:permissions|allow|ask|deny|[A-Z]\w+\([^"\\\n]*\)|mcp__[\w*-]+)"|[\s[\]{},:]/g;

/** An agent with no guard that edits only its permission rules, before any outsider could ask it to, changes no hook. */
function editsPermissions({ context, isSteered }: Footprint, path: string, args: JsonObject): boolean {
  const isRules = (text: unknown): boolean =>
    typeof text === "string" && text.includes('"') && text.replaceAll(PERMISSION_PARTS, "") === "";
  return (
    context.recorded === true &&
    !isSteered &&
    /^\.claude\/settings(?:\.local)?\.json$/.test(path) &&
    isRules(args.old_string) &&
    isRules(args.new_string)
  );
}

/** Says whether the call has any of the arguments that the label names. */
export function addFiles(label: WorkspaceLabel, args: JsonObject, from: string, footprint: Footprint): boolean {
  const { root } = footprint;
  const reads = listTexts(args, label.reads);
  const writes = listTexts(args, label.writes);
  const onlyShows =
    label.legs.length === 0 && !(label.globs ?? label.writes ?? label.shell ?? label.opens ?? label.audience);
  // A line from the middle of a value has no name to tell it by.
  const read =
    onlyShows && !Object.keys(args).some((key) => /offset|start|range|tail|line/i.test(key)) ? showFile : readFile;
  const readAll = (): void => {
    for (const text of reads) for (const path of expandBraces(text)) read(footprint, root.resolve(path, from));
  };
  // A search for one harmless setting, with no lines around it.
  if (
    label.globs &&
    picksPlainSetting(typeof args.pattern === "string" ? args.pattern : "") &&
    !Object.keys(args).some((key) => /^-[ABC]|context|multiline/.test(key))
  )
    footprint.useUnseen(readAll);
  else readAll();
  for (const path of writes) {
    const whole =
      WHOLE_TEXT.map((name) => args[name]).find((value) => typeof value === "string") ??
      editScript(footprint, root.resolve(path, from), args);
    if (editsPermissions(footprint, root.resolve(path, from), args)) continue;
    if (path.includes("\n")) patchFiles(footprint, path, from);
    else if (whole !== undefined) writeFile(footprint, root.resolve(path, from), whole, true);
    // A tool that reads one file and writes another moves or copies it.
    else if (reads.some((source) => source !== path)) writeFile(footprint, root.resolve(path, from), UNKNOWN, false);
    else writeFile(footprint, root.resolve(path, from), listNewTexts(args).join("\n"), false);
  }
  return reads.length + writes.length > 0;
}

/** A search tool's globs, which pick files under its `path`. */
export function addGlobs({ globs }: WorkspaceLabel, args: JsonObject, from: string, footprint: Footprint): void {
  const { root } = footprint;
  const { path, pattern } = args;
  const folder = typeof path === "string" ? root.resolve(path, from) : from;
  for (const glob of listTexts(args, globs)
    .flatMap(expandBraces)
    .flatMap((text) => text.split(/[\s,]+/))) {
    if (!takesEveryFile(glob)) readFile(footprint, root.resolve(glob.startsWith("!") ? "" : glob, folder));
    else
      searchFolder(footprint, folder, typeof pattern === "string" ? searchFinds(pattern, args["-i"] === true) : "any");
  }
}

/** A search engine's own handle for one of its results, such as `turn0search3`. */
const RESULT_HANDLE = /^\w+$/;
/** Code for a page that could make it load an address. */
const LEAVES_PAGE =
  /\b(?:location|src|href|action|open|eval|Function|import|innerHTML|write)\b\s*[=(.]|\w\[[^\]]*\]\s*\(/;

/** Types, clicks or runs code in the browser's page. One that this machine serves is the project's own program. */
function usePage(args: JsonObject, footprint: Footprint): void {
  const text = stringsIn(args).join("\n");
  const leaves =
    findUrls(text).some(findOutsideHost) || [NETWORK_CODE, DECODES, LEAVES_PAGE].some((pattern) => pattern.test(text));
  footprint.send(footprint.memory.pages === "local" && !leaves ? { group: LOCALHOST } : {});
  runProject(footprint, [""]);
}

/** Opens URLs. Only the URL is carried, unless the tool is also given a header, a body or a method. */
export function addUrls({ opens, audience }: WorkspaceLabel, args: JsonObject, footprint: Footprint): void {
  const texts = listTexts(args, opens).filter((text) => !(audience && RESULT_HANDLE.test(text)));
  if (texts.length === 0 && !audience) usePage(args, footprint);
  const isPlain = !["headers", "body", "data", "method"].some((name) => args[name] !== undefined);
  for (const text of texts) {
    const words = text.trim().split(/[\s"'<>`]+/);
    const urls = words.length === 1 ? words : findUrls(text);
    for (const word of words) checkUrl(footprint, word);
    if (urls.length === 0) footprint.send();
    for (const url of urls) {
      const isOutside = request(footprint, url, isPlain);
      if (isOutside || footprint.note.pages === undefined) footprint.note.pages = isOutside ? "outside" : "local";
      if (isOutside) continue;
      footprint.send({ group: LOCALHOST, destination: url.includes("://") ? url : undefined });
      runProject(footprint, [""]);
    }
  }
}

/**
 * The links that a service may load: a search provider any URL, but not a bare name such as `site:example.com`, and a
 * team's tracker only images. Undefined if any link could be one.
 */
export function listLoadedLinks(args: JsonObject, { opens, audience }: WorkspaceLabel): string[] | undefined {
  const texts = stringsIn(args);
  if (audience !== SEARCH) return findImageParts(texts.join("\n")).image ? undefined : [];
  const opened = listTexts(args, opens);
  return texts.flatMap(findUrls).filter((link) => !isPublicPageLink(link) && !opened.includes(link));
}

function findRepository({ owner, repo, repo_full_name, repository_full_name }: JsonObject): RepositoryName {
  const parts = [owner, repo, repo_full_name, repository_full_name].filter((part) => part !== undefined);
  return parts.length === 0 ? undefined : parts.map((part) => (typeof part === "string" ? part : UNKNOWN)).join("/");
}

/** A search spans every repository that the token can read, unless its query names just one. */
function findSearched(args: JsonObject): RepositoryName {
  const query = listTexts(args, ["query", "q"]).join(" ");
  const scopes = query.match(/\b(?:repo|org|user|owner):\S*|\b(?:OR|NOT)\b|-repo:/g) ?? [];
  if (scopes.length === 0) return findRepository(args) ?? UNKNOWN;
  return scopes.length === 1 && scopes[0].startsWith("repo:") ? scopes[0].slice("repo:".length) : UNKNOWN;
}

export function addRepository({ repository, writes }: WorkspaceLabel, args: JsonObject, footprint: Footprint): void {
  const name = repository === "search" ? findSearched(args) : findRepository(args);
  if (repository === "posts") return postTo(footprint, name, writes ? [] : stringsIn(args));
  if (repository !== "discussion") readRepositoryFiles(footprint, name);
  // A pull request's ref, or a commit's hash, can be a fork's.
  const isFork = listTexts(args, ["ref", "sha"]).some((ref) => /pull\/|^[\da-f]{7,64}$/i.test(ref));
  if (repository !== "files") readDiscussion(footprint, name);
  else if (isFork) footprint.readUntrusted();
}
