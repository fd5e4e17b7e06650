import type * as z from "zod/mini";
import { isObject } from "../json.ts";
import { suggest } from "./fields.ts";

type Issue = z.core.$ZodIssue;

/** Something wrong at `path`, in words that include the fix. */
export interface Mistake {
  path: PropertyKey[];
  message: string;
  /** It is the last key of `path` that is wrong, not its value. */
  inKey?: boolean;
}

const TYPE_NAMES: Record<string, string> = {
  array: "a list, such as [a, b]",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

function valueAt(root: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], root);
}

function wantedBy(issue: Issue): string | undefined {
  if (issue.path.length > 0) return undefined;
  if (issue.code === "invalid_value") return issue.values.join(" or ");
  return issue.code === "invalid_type" ? (TYPE_NAMES[issue.expected] ?? issue.expected) : undefined;
}

function wrongType(wanted: string, given: unknown, path: PropertyKey[]): string {
  if (given === undefined) return `"${String(path.at(-1))}" is missing. Add it, as ${wanted}`;
  if (wanted === TYPE_NAMES.array && typeof given === "string") return `this must be a list. Write [${given}]`;
  if (path.at(-2) === "policies" && typeof given === "string") return `write { use: ${given} }`;
  if (wanted === TYPE_NAMES.string && !isObject(given) && given !== null) return "this must be text. Put it in quotes";
  return `this must be ${wanted}`;
}

function notAmong(valid: readonly unknown[], given: unknown, path: PropertyKey[]): string {
  if (valid.map(String).includes(given as string)) return `write ${given as string} without quotes`;
  if (typeof given === "string") return `"${given}" is not valid here. ${suggest(given, valid.map(String))}`;
  return wrongType(valid.join(" or "), given, path);
}

function explainIssue(issue: Issue, root: unknown, prefix: PropertyKey[]): Mistake[] {
  const path = [...prefix, ...issue.path];
  const given = valueAt(root, path);
  const say = (message: string): Mistake[] => [{ path, message }];
  switch (issue.code) {
    case "unrecognized_keys":
      return [{ path: [...path, issue.keys[0] ?? ""], message: issue.message, inKey: true }];
    case "invalid_type":
      return say(wrongType(TYPE_NAMES[issue.expected] ?? issue.expected, given, path));
    case "invalid_value":
      return say(notAmong(issue.values, given, path));
    case "too_small":
      return say(
        typeof given === "number"
          ? `this must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`
          : "this must not be empty",
      );
    case "too_big":
      return say(`this must be at most ${issue.maximum}`);
    case "invalid_union": {
      if ("options" in issue && Array.isArray(issue.options)) return say(notAmong(issue.options, given, path));
      // The branch of the right type is the one that the author meant.
      const meant = issue.errors.find((branch) => !branch.some(wantedBy));
      if (meant) return meant.flatMap((inner) => explainIssue(inner, root, path));
      return say(
        wrongType(
          issue.errors.flatMap((branch) => branch.flatMap((inner) => wantedBy(inner) ?? [])).join(", or "),
          given,
          path,
        ),
      );
    }
    default:
      return say(issue.message);
  }
}

/** Turns a schema's issues into mistakes, unknown keys first, since a misspelt key also leaves one missing. */
export function mistakesIn(issues: readonly Issue[], value: unknown): Mistake[] {
  const mistakes = issues.flatMap((issue) => explainIssue(issue, value, []));
  return mistakes.sort((a, b) => Number(b.inKey ?? false) - Number(a.inKey ?? false));
}

export function describeMistake({ path, message, inKey }: Mistake): string {
  const where = (inKey ? path.slice(0, -1) : path).map((key) =>
    typeof key === "number" ? `[${key}]` : `.${String(key)}`,
  );
  return `${where.length > 0 ? `${where.join("").replace(/^\./, "")}: ` : ""}${message}.`;
}
