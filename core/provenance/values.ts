import { digestOfText } from "../digest.ts";
import { isObject, stringsIn } from "../json.ts";
import { isTopLevel, linksIn, namesHost, parseDestinations, type Destination } from "../net/index.ts";
import { toNfc } from "../unicode.ts";

export const MAX_VALUES_PER_TEXT = 4096;
const MAX_VALUE_LENGTH = 2048;
const KEY_HASH_BYTES = 10;
/** Chinese and Japanese put no space round an address. */
const TOKEN = /[^\s<>"`()[\]{},;|\u3000-\u9fff\uff00-\uffef]+/g;
/** A URL may hold the brackets and commas that end other tokens. */
const WHOLE_URL = /https?:\/\/[^\s<>"]+/g;
const GROUPED_IBAN = /\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{0,2}\d)?\b/g;
const OPENERS = "'‘“«*";
const CLOSERS = "'’”»*.:!?";

/** The text by which values are compared. A URL's key has no scheme, since people seldom type one. */
export function toKey(value: Destination): string {
  return value.kind === "url" ? value.text.replace(/^https?:/, "") : value.text;
}

/** Whoever gives a link to a part of a page also gives the page. The reverse would let a fragment carry data. */
export function listKeys(value: Destination): string[] {
  const key = toKey(value);
  return value.kind === "url" && value.fragment ? [key, key.slice(0, -value.fragment.length)] : [key];
}

/** Finding a key lets a call through, so this hash must be one that nobody can forge. */
export function hashKey(key: string): string {
  return digestOfText(key, KEY_HASH_BYTES);
}

function unquote(token: string): string {
  let start = 0;
  let end = token.length;
  while (start < end && OPENERS.includes(token.charAt(start))) start++;
  while (end > start && CLOSERS.includes(token.charAt(end - 1))) end--;
  return token.slice(start, end);
}

/** The next sentence may follow with no space, as in "acme.example.Then". */
function dropRunOnWord(token: string): string {
  const word = /\.(\p{Lu}\p{Ll}+)$/u.exec(token);
  return word && !token.includes("/") && !isTopLevel(word[1] as string) ? token.slice(0, word.index) : token;
}

function findKeysInToken(token: string): string[] {
  // Amounts and versions have dots too, and records are full of them.
  if (!/[@./]/.test(token) || /^[\d.]+$/.test(token)) return [token];
  const whole = dropRunOnWord(token).replace(/^[a-z]+[:=](?=[^/:]*@)/i, "");
  const isAddress = whole.includes("@") && !whole.includes("/");
  // "notes.md" names a file, and must not vouch for the host of that name.
  const isDestination = isAddress ? !whole.includes(":") : namesHost(whole) || linksIn(whole).length > 0;
  const destinations = isDestination ? parseDestinations(whole).filter(({ kind }) => kind !== "unreadable") : [];
  return [token, ...destinations.flatMap(listKeys)];
}

/** The keys of the addresses, links and ids that stand whole in a text. A part of one is never a key. */
export function findKeysInProse(text: string): string[] {
  if (!/[\d@.]/.test(text)) return [];
  const tokens = [...(text.match(TOKEN) ?? []), ...(text.match(WHOLE_URL) ?? [])]
    .filter((token) => token.length <= MAX_VALUE_LENGTH && /[\d@.]/.test(token))
    .map(unquote);
  const accounts = text.match(GROUPED_IBAN)?.map((iban) => iban.replaceAll(" ", "")) ?? [];
  return [...[...new Set(tokens)].slice(0, MAX_VALUES_PER_TEXT).flatMap(findKeysInToken), ...accounts];
}

/** The keys that a result's field supplies: each line, with and without its bullet or label, and the keys within it. */
export function findKeysInField(text: string): string[] {
  const lines = text.split("\n").flatMap((line) => {
    if (line.length > MAX_VALUE_LENGTH) return [];
    const item = line.trim().replace(/^[-*] +/, "");
    const colon = item.indexOf(": ");
    return (colon < 0 ? [item] : [item, item.slice(colon + 2)]).map((part) => part.replace(/^(["'])(.*)\1$/, "$2"));
  });
  return [...lines, ...findKeysInProse(text)];
}

/** The strings and numbers in a JSON value that are not blank, as text in NFC. */
export function listLeaves(value: unknown): string[] {
  const leaves: string[] = [];
  const todo = [value];
  for (const item of todo) {
    if (typeof item === "number") leaves.push(String(item));
    else if (typeof item === "string" && item.trim() !== "") leaves.push(toNfc(item));
    else if (Array.isArray(item)) for (const child of item) todo.push(child);
    else if (isObject(item)) for (const key in item) todo.push(item[key]);
  }
  return leaves;
}

/** All the text in a JSON value: its keys, strings and numbers. */
export function listTexts(value: unknown): string[] {
  return [...new Set([...stringsIn(value), ...listLeaves(value)])];
}

/** A leaf as a plain name, and also as an address or a URL if it is one. */
export function interpretLeaf(text: string): Destination[] {
  const parsed = /[@./]/.test(text) && !/^\/[^/]/.test(text) ? parseDestinations(text) : [];
  return [{ kind: "name", text }, ...(parsed.length === 1 ? parsed : [])];
}
