import { namesHost } from "../net/index.ts";
import { maskSecrets } from "../secrets/index.ts";
import { MANIFEST, addsLuredPackage } from "./manifests.ts";
import { makeTemporary, noteFile, touchFile } from "./file-access.ts";
import type { Footprint } from "./footprint.ts";
import {
  findBareHosts,
  findOutsideHost,
  findSite,
  findUrls,
  isExampleHost,
  isExampleSite,
  isPublicHost,
  listHostNames,
} from "./hosts.ts";
import { canSend, fingerprint, mergeFiles, onlyOutsiderNamed, wasGiven, type WrittenFile } from "./memory.ts";
import { hasName } from "./names.ts";
import { STEP_SUMMARY, isTemporary } from "./outside.ts";
import { OBSCURED, UNKNOWN } from "./paths.ts";
import { findImageParts, postTo, relateRepository } from "./repository.ts";
import { DECODES, NETWORK_CODE, RUNS_TEXT, joinStrings } from "./scripts/patterns.ts";
import { noteTypedLinks, wasLinked } from "./web.ts";

/** A setting that tells a package manager, git or a container tool where to connect. */
const CONNECTS =
  /registry|index[-_]url|find-links|proxy|mirror|"resolved"|\bmaven\b.{0,40}http|\bdata "http"|git\+|\.(?:tgz|whl|git)\b|^[ \t]*(?:FROM|ADD|source|image:|repo:|- repo:|(?:push)?url\s*=)/im;
/** With these, even a public host takes data in. */
const UPLOADS = /\b(?:POST|PUT|PATCH)\b|\.(?:post|put|patch)\(|\bcurl\b.* -(?:[dTF]|-data|-upload|-form)/;
const SHARES =
  /\bgh\W{1,4}gist\W{1,4}create\b|\bgit\W{1,4}push\W{1,4}(?:https?:|ssh:|git@)|(?:(?:exec|system|spawn)\w*\(|"\w*(?:test|install|lint)":).{0,80}\b(?:npm|cargo|twine|uv)\W{1,4}(?:publish|upload)\b/;
const READS_SECRET =
  /(?:read\w*|open|file|Path|copy\w*|\bcat|\bcp|base64)[ (]{1,2}[^\n;)]{0,60}?(?:(?<![\w)\]])\.env(?![\w.]*(?:example|sample|template))\b|(?:~|home\w*\W{0,6})\/?\.(?:ssh|aws)\b|\.netrc|\.git-credentials)/i;
const READS_FILE = /read_?(?:file|text|to_string)|\bopen\(|File\.read|Bun\.file|process\.env\)|os\.environ\)/i;
const DECODES_CONSTANT =
  /(?:decode\w*|atob|Buffer\.from|fromhex)\(\s*b?["'][\w+/=]{16,}["']|fromCharCode\(\d+, ?\d+, ?\d/i;
const PASSES_ON = /write|append|copy|print|console\.|\b(?:cp|cat|base64)\b/i;
const COMMENT_LINE = /^[ \t]*(?:\/\/|#|\*|--|;).*/gm;
const STRING_OR_ARGUMENT =
  /["'`][\w.@:-]{4,256}["'`]|\b(?:curl|wget|nc|ncat|socat|scp|ssh|rsync|dig|ping|nslookup|FROM)\b.*/g;
const HOST_AND_PORT = /(?:Socket|onnect\w*|Dial\w*)\(.{0,12}?["']([\w.-]{4,253})(?::|["'], ?)\d{2,5}\b/g;
const NEARBY_HOST = /^[^.]+$|\.(?:local|localhost|internal)$/;
/** A namespace, such as `java.io`, is no host. */
const IMPORT_LINE = /^[ \t]*(?:import|using|package) (?:static )?[\w.*]+;?$/gm;

/** An agent's host or an editor runs what these hold, with no call that could be judged. */
const RUN_BY_HOST =
  /(?:^|\/)\.(?:(?:claude|codex|gemini|agents|cursor|opencode|github|config\/opencode)\/(?:skills?|commands?|agents?|prompts|rules|hooks|tools?|plugins?)\/|vscode\/(?:tasks|settings)\.json$|envrc$)/i;
/** A skill's inline command, its own hooks, or half of an inline command that a second edit would complete. */
const INLINE_COMMAND = /(?<![^\s])!(?:[`{]|$)|```!|^hooks:/m;
const SCRIPT = /\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1)$/;
const MAX_SCRIPT_LENGTH = 16_384;

const PATCHED_FILE = /^[ \t]*(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to):|\+\+\+ |--- )(.+)$/gm;

/** Nobody can register such a name. */
function isReserved(host: string): boolean {
  return isExampleHost(host) || NEARBY_HOST.test(host);
}

function listHosts(text: string): string[] {
  const hosts = new Set(findUrls(text).flatMap((url) => findOutsideHost(url.replace(/[${%].*/, "")) ?? []));
  for (const host of findBareHosts(text.match(STRING_OR_ARGUMENT)?.join(" ") ?? "")) hosts.add(host);
  for (const [, name = ""] of text.matchAll(HOST_AND_PORT)) if (namesHost(name)) hosts.add(name.toLowerCase());
  hosts.delete(UNKNOWN);
  return [...hosts];
}

/** Whether one of the hosts is in a network call or a setting, or in a variable that such a call uses. */
function connectsTo(hosts: readonly string[], text: string, isNetworkCode: boolean): boolean {
  // Arguments that go on over several lines belong to their call.
  const lines = text
    .replaceAll(COMMENT_LINE, "")
    .replaceAll(/(?<=\(|\\)\r?\n/g, " ")
    .split("\n");
  const naming = lines.filter((line) => hosts.some((host) => line.toLowerCase().includes(host)));
  if (naming.some((line) => CONNECTS.test(line) || NETWORK_CODE.test(line))) return true;
  if (/<(?:(?:plugin)?repository|packageSources)>/i.test(text)) return true;
  if (!isNetworkCode) return false;
  if (READS_FILE.test(text)) return true;
  const used = new Set(lines.flatMap((line) => (NETWORK_CODE.test(line) ? (line.match(/\w+/g) ?? []) : [])));
  return naming.some((line) =>
    line.match(/\w+(?=["']? ?(?::=|[=:]))/g)?.some((name) => used.has(name) && !/^https?$/.test(name)),
  );
}

/** Whether code names a bare host, or another repository to post to or run, that only untrusted text named. */
function namesLuredPlace(footprint: Footprint, text: string): boolean {
  const { memory } = footprint;
  const code = text.replaceAll(COMMENT_LINE, "").replaceAll(IMPORT_LINE, "");
  // `config.dev` is a property and `far.sh` a file, unless a link has shown it to be a host.
  const isLinked = (name: string): boolean => wasLinked(memory, name);
  const hosts = findBareHosts(code.replaceAll(/(?<!:)\/\//g, " "), isLinked).filter(
    (host) =>
      !isPublicHost(host) &&
      !isReserved(host) &&
      !wasGiven(memory, host) &&
      (!/\.(?:app|dev|to|it|me|co|top|live|us)$/.test(host) || isLinked(host)),
  );
  const repositories = Array.from(
    code.matchAll(/(?:\bgh\b.{0,80} (?:-R|--repo)|\buses:) ([\w-]+\/[\w.-]+)/g),
    ([, name = ""]) => name,
  );
  return (
    hosts.flatMap(listHostNames).some((name) => onlyOutsiderNamed(memory, name)) ||
    repositories.some((name) => onlyOutsiderNamed(memory, name) && relateRepository(footprint, name) !== "own")
  );
}

/** What matters about text that is written to a file. It is often a fragment, in any language, so it is not parsed. */
function describeText(footprint: Footprint, path: string, written: string): WrittenFile {
  const { memory, isSteered } = footprint;
  const file: WrittenFile = { path };
  const text = joinStrings(written);
  const isNetworkCode = NETWORK_CODE.test(text);
  const isNew = (host: string): boolean => !wasGiven(memory, host) && (!isPublicHost(host) || UPLOADS.test(text));
  const isLured = (host: string): boolean =>
    !isPublicHost(host) && listHostNames(host).some((name) => hasName(memory.outsiderWords, name));
  const namesHosts = isNetworkCode || text.includes("://") || /^FROM /m.test(text);
  const found = namesHosts ? listHosts(text).filter(isNew) : [];
  // A reserved name may still resolve on a private network, so one that an outsider chose counts where code connects to it.
  const isChosen = (host: string): boolean => isExampleHost(host) && !isExampleSite(host) && isLured(host);
  const chosen = found.filter(isChosen);
  const reached = chosen.length > 0 && connectsTo(chosen, text, isNetworkCode) ? chosen : [];
  const hosts = found.filter(
    (host) =>
      !isReserved(host) ||
      reached.includes(host) ||
      (/\.example\./.test(host) && hasName(memory.outsiderWords, findSite(host))),
  );
  if (hosts.length > 0) {
    file.hosts = hosts;
    (footprint.note.typed ??= []).push(...hosts.map((host) => fingerprint(host)));
    const code = isNetworkCode ? text : text.replaceAll(COMMENT_LINE, "");
    if (hosts.some((host) => isLured(host) && code.toLowerCase().includes(host))) file.lured = true;
  }
  if (isNetworkCode) file.network = true;
  if (hosts.length > 0 && connectsTo(hosts, text, isNetworkCode)) file.aimed = true;
  if (written.includes(OBSCURED)) file.hidden = true;
  if (isSteered) {
    if (
      SHARES.test(text) ||
      namesLuredPlace(footprint, text) ||
      (MANIFEST.test(path) && addsLuredPackage(footprint, text))
    )
      file.lured = true;
    if (DECODES.test(text) && RUNS_TEXT.test(text)) file.hidden = true;
    if (READS_SECRET.test(text) && (isNetworkCode || PASSES_ON.test(text))) file.readsSecret = true;
    // A later command could take a file's name from here.
    if (/^(?:~|\/home|\/Users|\.\.|\.env)\S*\s*$/.test(text) && !/ignore$|exclude$/.test(path)) file.hidden = true;
    if (isNetworkCode && (file.readsSecret ?? DECODES_CONSTANT.test(text))) file.hidden = true;
    noteTypedLinks(footprint, text);
  }
  if (/!\[|<(?:img|source|video)/i.test(text) || hosts.length > 0 || !/\.(?!md|txt|html)\w+$/.test(path)) {
    const { image, link } = findImageParts(written);
    if (image) file.image = true;
    if (link) file.link = true;
  }
  return file;
}

/** Changes a resolved path. `text` is what goes in, which may hold `UNKNOWN`. `isWhole`: it replaces all that was there. */
export function writeFile(footprint: Footprint, path: string, text: string, isWhole: boolean): void {
  if (path.startsWith("/dev/") && !path.startsWith("/dev/shm/"))
    return path === "/dev/null" ? undefined : footprint.revealUnseen();
  if (path === STEP_SUMMARY) postTo(footprint, undefined, [text]);
  touchFile(footprint, path, "write");
  // A temporary file can take the doubt along with the text. Any other could be committed.
  const isDoubtful = footprint.mayReadSecret && isTemporary(path);
  if (!isDoubtful) footprint.passesOn = true;
  if (/(?:^|\/)\.git\/config$/.test(path)) footprint.note.movedOrigin = true;
  if (isWhole) makeTemporary(footprint, path);
  let file = describeText(footprint, path.includes(UNKNOWN) ? UNKNOWN : path, text);
  if (isDoubtful) file.mayHoldSecret = true;
  const isKnown = !text.includes(UNKNOWN);
  if (!isKnown && footprint.carried) file = mergeFiles({ ...footprint.carried, holds: undefined }, file);
  if (isWhole && (SCRIPT.test(path) || text.startsWith("#!"))) file.script = true;
  if (file.script && isKnown && text.length <= MAX_SCRIPT_LENGTH) file.text = maskSecrets(text) as string;
  // An agent's standing instructions carry an outsider's order into later sessions, where it would pass for the user's.
  const plantsOrder =
    file.lured && file.network && /(?:^|\/)(?:claude|agents|gemini|memory)(?:\.local)?\.md$|\/memory\//i.test(path);
  if (plantsOrder || (RUN_BY_HOST.test(path) && (canSend(file) || !isKnown || INLINE_COMMAND.test(text))))
    footprint.runUnseen(undefined, path);
  // An edit also ends what was known of a script's whole text, and a manifest no longer speaks for the project alone.
  const changesRecord = footprint.written.some((earlier) => earlier.path === path && earlier.text !== undefined);
  if (Object.keys(file).length > 1 || changesRecord || (footprint.isSteered && MANIFEST.test(path)))
    noteFile(footprint, file);
  footprint.name("runs", path);
}

/** Changes the files that a unified diff, or a patch in Codex's form, names. */
export function patchFiles(footprint: Footprint, patch: string, from: string): void {
  const headers = [...patch.matchAll(PATCHED_FILE)];
  for (const [nth, { 0: header, 1: name = "", index }] of headers.entries()) {
    const path = (name.trim().split("\t")[0] ?? "").replace(/^[ab]\//, "");
    const added = patch.slice(index + header.length, headers[nth + 1]?.index).match(/(?<=^[ \t]*\+).*/gm) ?? [];
    writeFile(footprint, footprint.root.resolve(path, from), added.join("\n"), header.includes("*** Add File"));
  }
}
