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
    for (let depth = 0; depth < path.length; depth++) {
      const name = path[depth] as string;
      if (name === "*") continue;
      const spelling = foldName(name);
      const dotted = depth === path.length - 1 ? spelling : foldName(path.slice(depth).join("."));
      for (const holder of depth === 0 ? [args] : valuesAt(args, path.slice(0, depth))) {
        for (const key of isObject(holder) ? Object.keys(holder) : []) {
          const folded = key === name ? undefined : foldName(key);
          const isAlike = folded === spelling || folded === dotted;
          if (isAlike && !paths.some((other) => other[depth] === key)) return { key, path };
        }
      }
    }
  }
  return undefined;
}
