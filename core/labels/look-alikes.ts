import { isObject, valuesAt, type JsonObject } from "../json.ts";

const PLAIN_NAME = /^[a-z\d]*$/;

/** Many servers bind a field to a name whatever its case, spacing and separators. */
function foldName(name: string): string {
  if (PLAIN_NAME.test(name)) return name;
  const upper = name.normalize("NFKC").toUpperCase();
  return upper.toLowerCase().replaceAll(/[\s\p{Cc}_.[\]-]/gu, "");
}

/** An argument that a server could take for the one at one of `paths`, though the policy file would not read it. */
export function findLookAlike(
  args: JsonObject,
  paths: readonly string[][],
): { key: string; path: string[] } | undefined {
  for (const path of paths) {
    for (const [depth, name] of path.entries()) {
      if (name === "*") continue;
      const spellings = [foldName(name), foldName(path.slice(depth).join("."))];
      const isAlike = (key: string): boolean =>
        spellings.includes(foldName(key)) && !paths.some((other) => other[depth] === key);
      for (const holder of valuesAt(args, path.slice(0, depth))) {
        const key = isObject(holder) ? Object.keys(holder).find(isAlike) : undefined;
        if (key !== undefined) return { key, path };
      }
    }
  }
  return undefined;
}
