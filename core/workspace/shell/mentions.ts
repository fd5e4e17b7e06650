import { isOwnPlace, readFile, touchFile } from "../file-access.ts";
import { CONTROLS_GUARD, TOUCHES_KEYS } from "../footprint.ts";
import type { Access } from "../files.ts";
import { fromHome, UNKNOWN } from "../paths.ts";
import { checkUrl } from "../web.ts";
import type { Shell } from "./context.ts";

const PATH_OR_URL = /[\p{L}\p{N}_.~/\\:@%+[\]*?-]+/gu;
const KEY_NAME = /TRIFENCE_(?:HARNESS_)?KEY/;
const GUARD_COMMAND = /trifence(?:@[\w.]{1,20}|\/dist\/cli\/main\.js|\.cjs)?\W{1,6}(?:approvals|hook|serve|init)\b/;
/** A person's own documents, as opposed to a tool's settings or a folder that a program is pointed at. */
const DOCUMENT =
  /^(?:~|\.\.)\/(?!\.|library\/|appdata\/)(?:.*\.\w{1,5}|(?:documents|desktop|downloads)(?:\/[^/]*)?)$|^~\/.*\.(?:db|sqlite3?)$|^\/etc\/./i;
const MAX_PATH_LENGTH = 512;

export function checkGuardWords(text: string, { footprint }: Shell): void {
  if (GUARD_COMMAND.test(text)) footprint.deny(CONTROLS_GUARD);
  if (KEY_NAME.test(text)) footprint.deny(TOUCHES_KEYS);
}

/** A word that is given to a program whose ways are not known. If it is a path, the program may print that file. */
export function mentionPath(word: string, access: Access, shell: Shell): void {
  const { footprint } = shell;
  if (word.length > MAX_PATH_LENGTH || !/[./\\]|rsa|trifence|config/i.test(word)) return;
  if (word.includes("://") || /\/(?:v1|console)/i.test(word)) checkUrl(footprint, word);
  if (word.includes("://")) return;
  for (const path of shell.places(word.replace(/^(?:[\w.-]+=|[\w-]{2,}:)?@?/, ""))) {
    if (access === "write")
      for (const { denyWrites } of footprint.rules.findLabels(path, access)) footprint.deny(denyWrites, path);
    const isDocument = DOCUMENT.test(fromHome(path)) && !path.includes(UNKNOWN) && !isOwnPlace(footprint, path);
    const isCopy = footprint.written.some(({ holds, path: copy }) => copy === path && holds !== undefined);
    if (isDocument || isCopy) readFile(footprint, path);
    else touchFile(footprint, path, "read");
  }
}

/** Text that is given to code that may do anything to whatever the text names. */
export function mentionAll(text: string, shell: Shell): void {
  checkGuardWords(text, shell);
  for (const word of new Set(text.match(PATH_OR_URL))) mentionPath(word.replaceAll(/[[\]*?]/g, ""), "write", shell);
}
