import { isObject } from "../../core/index.ts";

/** The runtime has these, and TypeScript's library does not yet. */
const exactJson = JSON as unknown as {
  parse(text: string, revive: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
  rawJSON(text: string): unknown;
  isRawJSON(value: unknown): value is { rawJSON: string };
};

export const isJsonType = (type: string): boolean => /^[^;]*[/+]json\s*(?:;|$)/i.test(type);

/** Whether an object in valid JSON gives a key twice. Parsers disagree on which of the two counts. */
export function repeatsKey(text: string, value: unknown): boolean {
  let keys = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (character === ":" && !inString) keys++;
  }
  const todo = [value];
  for (const item of todo) {
    if (typeof item !== "object" || item === null) continue;
    const children = Object.values(item);
    if (!Array.isArray(item)) keys -= children.length;
    for (const child of children) todo.push(child);
  }
  return keys > 0;
}

function withNumbersOf(exact: unknown, value: unknown): unknown {
  if (exactJson.isRawJSON(exact)) return Number(exact.rawJSON) === value ? exact : value;
  if (Array.isArray(value) && Array.isArray(exact)) return value.map((item, at) => withNumbersOf(exact[at], item));
  if (!isObject(value) || !isObject(exact)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withNumbersOf(exact[key], item)]));
}

/** Writes a changed copy of what `text` held. Numbers stay as they were written, so a 64-bit id is not rounded. */
export function rewriteJson(text: string, changed: unknown): string {
  const exact = exactJson.parse(text, (_key, value, { source }) =>
    typeof value === "number" ? exactJson.rawJSON(source) : value,
  );
  return JSON.stringify(withNumbersOf(exact, changed));
}
