import { parseDestinations, type Destination } from "../destinations/destination.ts";
import { isTopLevel, linksIn } from "../destinations/links.ts";
import { digestOfText } from "../digest.ts";
import { isObject } from "../json.ts";

const LONGEST_VALUE = 2048;
const TOKEN = /[^\s<>"`()[\]{},;|]+/g;
const OPENERS = "'‘“«*";
const CLOSERS = "'’”»*.:!?";

/** One spelling for a destination. A page is the same over http and https, since people type neither. */
export function keyOf(destination: Destination): string {
  return destination.kind === "url" ? destination.text.replace(/^https?:/, "") : destination.text;
}

/** Finding a value lets a call through, so this hash must be one that nobody can forge. */
export function hashValue(key: string): string {
  return digestOfText(key).slice(0, 20);
}

export function unquote(token: string): string {
  let start = 0;
  let end = token.length;
  while (start < end && OPENERS.includes(token.charAt(start))) start++;
  while (end > start && CLOSERS.includes(token.charAt(end - 1))) end--;
  return token.slice(start, end);
}

/** The addresses, links and ids that stand whole in a text, as keys. A part of one is never one. */
export function keysInProse(text: string): string[] {
  const keys: string[] = [];
  for (const word of text.match(TOKEN) ?? []) {
    if (word.length > LONGEST_VALUE || !/[\d@.]/.test(word)) continue;
    const token = unquote(word);
    keys.push(token);
    if (!/[@./]/.test(token)) continue;
    // A sentence may follow with no space, as in "acme.example.Then", which is no host.
    const sentence = /\.(\p{Lu}\p{Ll}+)$/u.exec(token);
    const whole =
      sentence && !token.includes("/") && !isTopLevel(sentence[1] as string) ? token.slice(0, sentence.index) : token;
    for (const destination of parseDestinations(whole)) {
      // "notes.md" names a file, and must not vouch for the host of that name.
      const counts = destination.kind === "url" ? linksIn(whole).length > 0 : destination.kind === "address";
      if (counts) keys.push(keyOf(destination));
    }
  }
  return keys;
}

/** The strings and numbers in a value, as text. */
export function leavesOf(value: unknown): string[] {
  const leaves: string[] = [];
  const todo = [value];
  for (const item of todo) {
    if (typeof item === "string" || typeof item === "number") leaves.push(String(item));
    else if (Array.isArray(item) || isObject(item)) for (const child of Object.values(item)) todo.push(child);
  }
  return leaves;
}

/** What a field or a text offers: each line whole, with and without its bullet or heading, and what stands in it. */
export function keysInLeaf(leaf: string): string[] {
  const lines = leaf.split("\n").flatMap((line) => {
    if (line.length > LONGEST_VALUE) return [];
    const item = line.trim().replace(/^[-*] +/, "");
    const colon = item.indexOf(": ");
    return (colon < 0 ? [item] : [item, item.slice(colon + 2)]).map((text) => text.replace(/^(["'])(.*)\1$/, "$2"));
  });
  return [...lines, ...keysInProse(leaf)];
}
