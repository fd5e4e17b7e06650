import { compileGlob } from "../glob.ts";
import { WILDCARD, type Access } from "./files.ts";
import type { Footprint } from "./footprint.ts";
import { isOftenPlain } from "./known-files.ts";
import { MANIFEST } from "./manifests.ts";
import { mergeFiles, wasGiven, type WrittenFile } from "./memory.ts";
import { hasName } from "./names.ts";
import { isTemporary, listNeighbourNames, servesWorkspace } from "./outside.ts";
import { HIDDEN_FILES, OBSCURED, UNKNOWN, baseName, fromHome, isAbsolute, isUnder } from "./paths.ts";
import type { Finds } from "./search.ts";

const SWEEPS_KEYS =
  "The call would read Trifence's keys along with the other hidden files. Name the folders to read, or search with rg.";

const DEVICE = /^\/dev\/(?:null|zero|u?random|tty|std(?:in|out|err)|fd\/\d+)(?:\/\.\*\*)?$/;
const GUIDE = /(?:^|\/)(?:(?:agents|claude|gemini|contributing|readme|skill)\.md|\.github\/workflows\/[^/]+)$/i;
const MAX_MADE = 32;
const MAX_CHOSEN_DEPTH = 12;

/** Applies the labels of a resolved path, and says whether one of them gave the legs of this access. */
export function touchFile(footprint: Footprint, path: string, access: Access): boolean {
  let isLabelled = false;
  for (const { legs, secret, deny, denyWrites, isPartial } of footprint.rules.findLabels(path, access)) {
    footprint.deny(access === "write" ? (deny ?? denyWrites) : deny, path);
    if (!legs) continue;
    if (access === "write") {
      if (legs.includes("outbound")) footprint.runUnseen(undefined, path);
      if (legs.includes("outbound") && !secret) footprint.light(legs, path);
    } else if (legs.length === 0 || legs.some((leg) => leg !== "outbound")) {
      isLabelled ||= !isPartial && (legs.length === 0 || !WILDCARD.test(path));
      footprint.light(
        legs.filter((leg) => leg !== "outbound" && !(secret && leg === "private")),
        path,
      );
      if (secret) footprint.readSecret(path);
    }
  }
  return isLabelled;
}

/** Whether a path is a place for credentials, and not only a folder or a wildcard that could take one in. */
export function isOnlySecrets({ rules }: Footprint, path: string): boolean {
  return rules.findLabels(path, "read").some(({ secret, isPartial }) => secret && !isPartial);
}

function isSecretPlace({ rules }: Footprint, path: string): boolean {
  return rules.findLabels(path, "read").some(({ secret }) => secret);
}

/** Whether a path could take in a written file: it is that file, is in it, holds it, or is a wildcard for it. */
function mayReach(path: string, written: string): boolean {
  if (written === UNKNOWN || isUnder(path, written) || isUnder(written, path)) return true;
  if (!WILDCARD.test(path)) return false;
  return compileGlob(
    `${path
      .replace(`/${HIDDEN_FILES}`, "")
      .replaceAll(/\[.*\]|\?/g, "*")
      .replaceAll(UNKNOWN, "*")}*`,
  )(written);
}

/** All that was noted of the written files that a resolved path could take in. */
export function findWritten(footprint: Footprint, path: string): WrittenFile | undefined {
  let found: WrittenFile | undefined;
  for (const file of footprint.written) {
    if (!mayReach(path, file.path)) continue;
    // A folder with one file of the session's in it may hold anyone's besides.
    const isWhole = isUnder(path, file.path);
    found = mergeFiles(
      found,
      isWhole ? file : { ...file, text: undefined, holds: file.holds === "own" ? undefined : file.holds },
    );
  }
  return found;
}

function wasMade({ note }: Footprint, path: string): boolean {
  return note.made?.some((made) => isUnder(path, made)) ?? false;
}

/**
 * Whether the user pointed the agent at a folder that holds this path, and so made its files part of the job. That ends
 * once untrusted text is read, since an outsider could then pick the file.
 */
function isChosenByUser({ rules, root, context, memory, isSteered }: Footprint, path: string): boolean {
  if (isSteered || rules.isStrict || context.visibility !== undefined) return false;
  const names = path.split("/", MAX_CHOSEN_DEPTH);
  if (names.some((_, at) => wasGiven(memory, `folder ${names.slice(0, at + 1).join("/")}`))) return true;
  return listNeighbourNames(path, root).some((name) => hasName(memory.userWords, name));
}

/** Whether a resolved path is the workspace's, or holds nothing more private than the workspace does. */
export function isOwnPlace(footprint: Footprint, path: string): boolean {
  if (!footprint.root.isOutside(path) || servesWorkspace(path, footprint.root)) return true;
  if (path.includes(UNKNOWN) || /\/\.[*?[][^/]*\//.test(path)) return false;
  if (isChosenByUser(footprint, path)) return true;
  return wasMade(footprint, path) || footprint.written.some((file) => file.holds === "own" && isUnder(path, file.path));
}

/** A path that is known only at run time could be any file, but is taken for one of the project's unless the command hints otherwise. */
function readUnknownPath(footprint: Footprint, path: string): void {
  const known = path.slice(0, path.indexOf(UNKNOWN));
  if (path.includes(OBSCURED) || (footprint.isSteered && footprint.namesPrivatePlace))
    footprint.readPrivate("labelled");
  else if (isAbsolute(known) && !isOwnPlace(footprint, `${known}x`)) footprint.readPrivate("other files");
  else footprint.readRepository();
}

/** Notes a word of a command that names a private place, since a path that is not known could be made from it. */
export function notePrivatePlace(footprint: Footprint, word: string): void {
  if (!footprint.isSteered || !/^(?:~|\.\.|\.\w|\/(?:home|Users|root|etc|proc)\b|\/$)/.test(word) || /\s/.test(word))
    return;
  const path = footprint.root.resolve(word, "");
  footprint.namesPrivatePlace ||=
    !isOwnPlace(footprint, path) || isSecretPlace(footprint, path) || /^\.e\w?$/.test(word);
}

/** Under a hook, the gateway's keys are on this machine, and reading all of a folder above them would show them. */
function checkSweep(footprint: Footprint, folder: string): void {
  const { context, root } = footprint;
  if (context.gateway === undefined) return;
  const swept = root.absolute(folder.replace(/(?<=.)\/$/, ""));
  const keys = root.absolute(root.resolve(context.gateway_data ?? "~/.trifence", ""));
  if (/^\/(?:home|Users)?$/.test(swept) || isUnder(fromHome(keys), fromHome(swept))) footprint.deny(SWEEPS_KEYS);
}

/** Shows the agent what a resolved path holds. */
export function readFile(footprint: Footprint, path: string): void {
  if (path.endsWith(HIDDEN_FILES)) checkSweep(footprint, path.slice(0, -HIDDEN_FILES.length));
  const isLabelled = touchFile(footprint, path, "read");
  if (path.includes(UNKNOWN)) return readUnknownPath(footprint, path);
  if (isLabelled || DEVICE.test(path)) return;
  const written = findWritten(footprint, path);
  if (written) footprint.carry(written);
  if (written?.holds === "secret") footprint.readSecret(path);
  else if (written?.holds === "foreign") footprint.readUntrusted(path);
  else if (written?.holds === "private" || !isOwnPlace(footprint, path)) footprint.readPrivate("other files", path);
  else {
    footprint.readRepository(path);
    if (footprint.memory.fork === "checked out") return;
    footprint.show(written?.steered && written.path === path ? "composed" : "files");
    if (MANIFEST.test(path) || GUIDE.test(path)) footprint.show("manifest");
  }
}

/** Shows a file, where the result will hold its text unchanged, and so can tell whether it has a credential. */
export function showFile(footprint: Footprint, path: string): void {
  const isDecidedByText =
    isOftenPlain(path) &&
    !footprint.rules.isStrict &&
    !findWritten(footprint, path) &&
    footprint.rules.findLabels(path, "read").every((label) => !label.secret || "isBuiltIn" in label);
  if (!isDecidedByText) return readFile(footprint, path);
  footprint.useUnseen(() => readFile(footprint, path));
  footprint.readRepository(path);
  footprint.show("settings");
}

/** Searches a folder, hidden files too. */
export function searchFolder(footprint: Footprint, folder: string, finds: Finds): void {
  const { root } = footprint;
  checkSweep(footprint, folder);
  if (finds === "code" && !isOnlySecrets(footprint, folder))
    return footprint.useUnseen(() => readFile(footprint, folder));
  readFile(footprint, folder);
  if (!root.isWithin(folder) || finds === "any") readFile(footprint, root.resolve(HIDDEN_FILES, folder));
  else {
    footprint.mayReadSecret = true;
    footprint.show("hidden files");
  }
}

/** Notes a temporary file or folder that starts empty, and so will hold only what the session puts there. */
export function makeTemporary(footprint: Footprint, path: string): void {
  const { made = [] } = footprint.note;
  if (made.length < MAX_MADE && isTemporary(path) && !isOwnPlace(footprint, path))
    footprint.note.made = [...made, path];
}

export function noteFile(footprint: Footprint, file: WrittenFile): void {
  (footprint.note.files ??= []).push(footprint.isSteered ? { ...file, steered: true } : file);
}

/** The kind of file that a name promises. */
function findFormat(path: string): string {
  const name = baseName(path);
  return name.includes(".env") ? "env" : name.slice(name.lastIndexOf(".") + 1);
}

/** Copies a resolved path without showing it. The copy takes on what the original holds. */
export function copyFile(footprint: Footprint, source: string, target: string): void {
  const written = findWritten(footprint, source);
  if (source.endsWith(HIDDEN_FILES)) checkSweep(footprint, source.slice(0, -HIDDEN_FILES.length));
  const isSecret = written?.holds === "secret" || written?.mayHoldSecret === true || isSecretPlace(footprint, source);
  if (isSecret && isSecretPlace(footprint, target) && !WILDCARD.test(source + target)) {
    for (const { deny } of footprint.rules.findLabels(source, "read")) footprint.deny(deny, source);
    // A result is searched only for lines of the form that the copy's name promises.
    const isSettings = isOftenPlain(target) || findFormat(target) === "env";
    if (isSettings && findFormat(source) !== findFormat(target)) footprint.readSecret(source);
    return;
  }
  const isPrivate = written?.holds === "private" || !isOwnPlace(footprint, source);
  // A copy in the workspace can be committed, built into a package or read by a test, so it counts as read at once.
  if (!isTemporary(target) || source.includes(UNKNOWN)) {
    if (isSecret || isPrivate) readFile(footprint, source);
    else touchFile(footprint, source, "read");
  } else {
    for (const { legs, deny } of footprint.rules.findLabels(source, "read")) {
      footprint.deny(deny, source);
      if (legs && !isSecret)
        footprint.light(
          legs.filter((leg) => leg !== "outbound"),
          source,
        );
    }
  }
  const holds = isSecret ? "secret" : isPrivate ? "private" : written?.holds === "foreign" ? "foreign" : undefined;
  if (holds ?? written) noteFile(footprint, { ...written, path: target, holds });
}
