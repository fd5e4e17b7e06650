// JSON without rounding. `JSON.parse` turns the id 1234567890123456789 into 1234567890123456800, so two ids can
// become one, and a rewritten body can name another record. Node 20 has no `JSON.rawJSON`, so numbers are found here.
import { isObject, type JsonObject } from "./json.ts";

const MAYBE_ROUNDED = /\d{16}|\d[eE]\+?\d{3}/;
/** Strings are not matched whole, because that overflows the regex engine's stack on a long one. */
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

const isRespelt = (number: string): boolean => String(Number(number)) !== number;
const isRounded = (number: string): boolean =>
  /^-?\d{16,}$/.test(number) ? isRespelt(number) : !Number.isFinite(Number(number));

/** Puts quotes round the chosen numbers of a valid JSON text. */
function quoteNumbers(text: string, isChosen: (number: string) => boolean): string {
  let inString = false;
  return text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' || !isChosen(token) ? token : `"${token}"`;
  });
}

/** Whether valid JSON holds an integer that `JSON.parse` would round, or a number that it would make infinite. */
export function hasRoundedNumber(text: string): boolean {
  return MAYBE_ROUNDED.test(text) && quoteNumbers(text, isRounded) !== text;
}

/** Looking through the value is much faster than through its text, most of which is inside strings. */
function hasLargeNumber(value: unknown): boolean {
  const holders: object[] = [[value]];
  const isLarge = (item: unknown): boolean => {
    if (typeof item === "object" && item !== null) holders.push(item);
    return typeof item === "number" && Math.abs(item) > Number.MAX_SAFE_INTEGER;
  };
  for (let holder; (holder = holders.pop()); ) {
    if (!Array.isArray(holder)) {
      for (const key in holder) if (isLarge((holder as JsonObject)[key])) return true;
    } else if (holder.some(isLarge)) return true;
  }
  return false;
}

/** `JSON.parse`, errors included, except that a number that would be rounded becomes the string of its digits. */
export function parseExactJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const quoted = hasLargeNumber(value) ? quoteNumbers(text, isRounded) : text;
  return quoted === text ? value : JSON.parse(quoted);
}

/** Where a list's item was in the original: at the same place, unless its `id` shows that it has moved. */
function findOrigin(item: unknown, at: number, original: unknown[]): number {
  const id = isObject(item) ? item.id : undefined;
  const hasId = (other: unknown): boolean => isObject(other) && other.id === id;
  const moved = typeof id === "string" && !hasId(original[at]) ? original.findIndex(hasId) : -1;
  return moved < 0 ? at : moved;
}

/** `parsed` and `spelt` are the original at the same place: with its numbers as numbers, and as they were written. */
function stringifyLike(value: unknown, parsed: unknown, spelt: unknown): string | undefined {
  if (typeof parsed === "number" && (value === parsed || value === spelt)) return String(spelt);
  if (Array.isArray(value) && Array.isArray(parsed) && Array.isArray(spelt)) {
    const items = value.flatMap((item, at) => {
      const from = findOrigin(item, at, parsed);
      return stringifyLike(item, parsed[from], spelt[from]) ?? [];
    });
    return `[${items.join()}]`;
  }
  if (!isObject(value) || !isObject(parsed) || !isObject(spelt)) return JSON.stringify(value);
  const members = Object.entries(value).flatMap(([key, item]) => {
    const text = stringifyLike(item, parsed[key], spelt[key]);
    return text === undefined ? [] : `${JSON.stringify(key)}:${text}`;
  });
  return `{${members.join()}}`;
}

/**
 * Writes `changed`, an edited copy of what `JSON.parse` or `parseExactJson` read from `original`. A number that is
 * still at the same path is written as it was in the original. To keep the numbers of a list's later items, set an
 * item to `undefined` in place of removing it: it is then left out.
 */
export function rewriteJson(original: string, changed: unknown): string {
  return stringifyLike(changed, JSON.parse(original), JSON.parse(quoteNumbers(original, isRespelt))) ?? "null";
}

/** Where the string that opens at `start` closes. Jumping from quote to quote makes long strings nearly free. */
export function findClosingQuote(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function countOutsideStrings(text: string, characters: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') at = findClosingQuote(text, at);
    else if (characters.includes(text[at] as string)) count++;
  }
  return count;
}

/** About how many values a JSON text holds, without building them. */
export function countValues(text: string): number {
  return countOutsideStrings(text, ",[{");
}

/** Whether an object in valid JSON gives a key twice. Parsers disagree on which of the two counts. */
export function repeatsKey(text: string, parsed: unknown): boolean {
  let keys = countOutsideStrings(text, ":");
  const todo = [parsed];
  for (const item of todo) {
    if (typeof item !== "object" || item === null) continue;
    const children = Object.values(item);
    if (!Array.isArray(item)) keys -= children.length;
    for (const child of children) if (typeof child === "object") todo.push(child);
  }
  return keys > 0;
}
