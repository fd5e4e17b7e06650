import { compileGlob, type Matcher } from "../glob.ts";
import { memoize } from "../memoize.ts";
import { UNKNOWN, fromHome, isAbsolute, type Root } from "./paths.ts";
import type { FileLabel } from "./settings.ts";

export type Access = "read" | "write";

/** `isPartial`: the path is a wildcard or a folder that could take in other files too. */
type FoundLabel = FileLabel & { isPartial?: boolean };

/** The labels that apply to a resolved path, which may hold wildcards. Where none has `legs`, its place decides. */
export type FindLabels = (path: string, access: Access) => readonly FoundLabel[];

interface Name {
  glob: string;
  matches: Matcher;
}

interface Pattern {
  label: FileLabel;
  anchor: "workspace" | "absolute" | undefined;
  names: Name[];
  /** Text that every path with no wildcard must hold to reach the pattern. */
  clue: string;
}

/** `exactly`: the path is, or is under, the pattern's. `perhaps`: a wildcard or a folder could take in such a file. */
type Reach = "exactly" | "perhaps" | undefined;

const MAX_DEPTH = 256;
const MAX_NAME_LENGTH = 512;

// oxlint-disable-next-line no-control-regex
export const WILDCARD = /[*?[\0]/;
/** A wildcard that takes whatever is there, such as `*` or `*.ts`, and is aimed at no name. */
// oxlint-disable-next-line no-control-regex
const SWEEP = /^(?:[*\0]+(?:\.[\w.]+\*?)?|\.\*\*)$/;

const NO_PATTERNS: readonly Pattern[] = [];
const NONE: readonly FileLabel[] = [];

function compilePattern(text: string, label: FileLabel): Pattern {
  const path = fromHome(text.toLowerCase()).replace(/^\*\*\/|\/(?:\*\*)?$/g, "");
  const anchor = path.startsWith("./") ? "workspace" : isAbsolute(path) ? "absolute" : undefined;
  const globs = path.replace(/^\.\//, "").split("/");
  const first = globs.find((glob) => /[^*~]/.test(glob)) ?? "";
  const clue = first.split("*").reduce((a, b) => (b.length > a.length ? b : a));
  return { label, anchor, clue, names: globs.map((glob) => ({ glob, matches: compileGlob(glob) })) };
}

/** Whether a shell's wildcard could give a name that the pattern covers. No wildcard gives a leading dot. */
function couldBe(wildcard: string, { glob }: Name): boolean {
  if (glob.startsWith(".") && !wildcard.startsWith(".")) return false;
  const plain = wildcard.replaceAll(/\[[^\]]*\]+/g, "?").replaceAll(UNKNOWN, "*");
  const sample = glob.replaceAll("*", "");
  if (plain.includes("*")) return compileGlob(plain.replaceAll("?", "*"))(glob.startsWith("*") ? `x${sample}` : sample);
  const aligned = glob.startsWith("*")
    ? plain.slice(-sample.length)
    : glob.endsWith("*")
      ? plain.slice(0, sample.length)
      : plain;
  return aligned.length === sample.length && aligned.split("").every((each, at) => each === "?" || each === sample[at]);
}

/** Any folder could hold a key, so a sweep counts only at the top, where such files are kept, and not by extension. */
function isAimed(name: string, isTop: boolean, isLast: boolean, access: Access): boolean {
  if (!SWEEP.test(name)) return true;
  if (!isTop || name.includes(UNKNOWN)) return false;
  return name.startsWith(".") || (isLast && (!name.includes(".") || (access === "write" && !name.includes(".json"))));
}

function reachFrom(pattern: Pattern, at: number, path: string[], from: number, access: Access): Reach {
  const wanted = pattern.names[at];
  const name = path[from];
  if (!wanted) return "exactly";
  if (name === undefined) return at > 0 && pattern.names[at - 1]?.glob.startsWith(".") ? "perhaps" : undefined;
  if (wanted.glob === "**") {
    return reachFrom(pattern, at + 1, path, from, access) ?? reachFrom(pattern, at, path, from + 1, access);
  }
  if (wanted.matches(name)) return reachFrom(pattern, at + 1, path, from + 1, access);
  if (!WILDCARD.test(name)) return undefined;
  const counts = at > 0 || pattern.anchor || isAimed(name, from === 0, from === path.length - 1, access);
  const rest = counts && couldBe(name, wanted) ? reachFrom(pattern, at + 1, path, from + 1, access) : undefined;
  // Going on below a hidden folder's wildcard is aimed at what such folders hold.
  const isSweep = SWEEP.test(name) || (name === ".*" && from === path.length - 1);
  return rest && isSweep ? "perhaps" : rest;
}

function findReach(pattern: Pattern, names: string[], absoluteNames: string[], access: Access): Reach {
  if (pattern.anchor === "absolute") return reachFrom(pattern, 0, absoluteNames, 0, access);
  let found: Reach;
  for (let from = 0; from < (pattern.anchor ? 1 : names.length) && found !== "exactly"; from++) {
    found = reachFrom(pattern, 0, names, from, access) ?? found;
  }
  return found;
}

/** An entry replaces an earlier one with the same pattern. Of the rest the last gives the legs, and any can deny. */
export function compileFiles(entries: Iterable<readonly [string, FileLabel]>): (root: Root) => FindLabels {
  const byText = new Map<string, Pattern>();
  for (const [text, label] of entries) {
    byText.delete(text);
    byText.set(text, compilePattern(text, label.secret ? { legs: ["private"], ...label } : label));
  }
  const patterns = [...byText.values()];
  const anyClue = new RegExp(patterns.map(({ clue }) => clue.replaceAll(/\W/g, String.raw`\$&`)).join("|"));

  /** Most paths are ruled out by one search. A relative path may also be under an absolute pattern's folder. */
  function listCandidates(path: string, root: Root): readonly Pattern[] {
    if (WILDCARD.test(path)) return patterns;
    const full = root.absolute(path).toLowerCase();
    return anyClue.test(full) ? patterns.filter(({ clue }) => full.includes(clue)) : NO_PATTERNS;
  }

  function findLabels(path: string, access: Access, root: Root): readonly FoundLabel[] {
    const candidates = listCandidates(path, root);
    if (candidates.length === 0) return NONE;
    const names = path.toLowerCase().split("/");
    if (names.length > MAX_DEPTH) throw new Error(`a path is more than ${MAX_DEPTH} folders deep`);
    if (names.some((name) => name.length > MAX_NAME_LENGTH && WILDCARD.test(name))) return [{ legs: ["private"] }];
    const absoluteNames = fromHome(root.absolute(path)).toLowerCase().split("/");
    const isPlain = !WILDCARD.test(path);
    let labels: FoundLabel[] = [];
    for (const pattern of candidates) {
      const reach = findReach(pattern, names, absoluteNames, access);
      if (!reach) continue;
      const { legs, secret, deny, denyWrites } = pattern.label;
      if (reach === "exactly" && isPlain && (legs ?? !(deny ?? denyWrites))) {
        labels = labels.map((earlier) => ({ ...earlier, legs: undefined, secret: undefined }));
      }
      if (reach === "exactly") labels.push(pattern.label);
      else labels.push({ ...(access === "read" ? { legs, secret } : pattern.label), isPartial: true });
    }
    return labels;
  }

  // An agent comes back to the same few paths, and one with a wildcard has to be tried against every pattern.
  return (root) => {
    const read = memoize((path) => findLabels(path, "read", root));
    const write = memoize((path) => findLabels(path, "write", root));
    return (path, access) => (access === "read" ? read(path) : write(path));
  };
}
