export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** An object with each entry changed, or the very same object if none is. */
export function mapEntries(object: JsonObject, change: (key: string, item: unknown) => [string, unknown]): JsonObject {
  let isChanged = false;
  const entries = Object.keys(object).map((key) => {
    const entry = change(key, object[key]);
    isChanged ||= entry[0] !== key || entry[1] !== object[key];
    return entry;
  });
  return isChanged ? Object.fromEntries(entries) : object;
}

/** Every string in a value, keys included. It keeps its own stack, so hostile nesting cannot overflow the real one. */
export function stringsIn(value: unknown): string[] {
  const strings: string[] = [];
  const todo = [value];
  for (const item of todo) {
    if (typeof item === "string") strings.push(item);
    else if (Array.isArray(item)) for (const child of item) todo.push(child);
    else if (isObject(item)) for (const key in item) todo.push(key, item[key]);
  }
  return strings;
}

/** Roughly how many characters a value takes, without reading its strings. Infinite if it nests past `depth`. */
export function sizeOf(value: unknown, depth = 64): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return 8;
  if (depth === 0) return Infinity;
  let size = 2;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item, depth - 1);
  else for (const key in value) size += key.length + sizeOf((value as JsonObject)[key], depth - 1);
  return size;
}

/** The values at a dotted path. Lists are entered wherever they occur, and `*` stands for every key. */
export function valuesAt(value: unknown, path: readonly string[], from = 0, found: unknown[] = []): unknown[] {
  const key = path[from];
  if (Array.isArray(value)) for (const item of value) valuesAt(item, path, from, found);
  else if (key === undefined) found.push(value);
  else if (!isObject(value)) return found;
  else if (key === "*") for (const name in value) valuesAt(value[name], path, from + 1, found);
  else if (Object.hasOwn(value, key)) valuesAt(value[key], path, from + 1, found);
  return found;
}

/** What is left of the paths that lead through `key`. */
export function pathsBelow(paths: readonly (readonly string[])[], key: string): string[][] {
  return paths.filter(([first]) => first === key || first === "*").map((path) => path.slice(1));
}

/** `a.b`, `a[].b` and `a[*].b` are one path, since lists are always entered. */
export function parsePath(path: string): string[] {
  return path.replaceAll(/\[\*?\]/g, "").split(".");
}
