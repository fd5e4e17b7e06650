import { LineCounter, isAlias, isMap, isNode, isScalar, isSeq, parseDocument, visit, type Document } from "yaml";
import type * as z from "zod/mini";
import { InputError, messageOf } from "../errors.ts";
import { isObject } from "../json.ts";
import { describeMistake, mistakesIn, type Mistake } from "./mistakes.ts";

const MAX_FILE_LENGTH = 1024 * 1024;
const MISTAKES_SHOWN = 10;

/** A wrong policy file. `file`, `line` and `column` are those of the first mistake that `message` lists. */
export class PolicyError extends InputError {
  override name = "PolicyError";
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly mistakes: readonly { line: number; col: number; message: string }[];

  constructor(file: string, mistakes: PolicyError["mistakes"]) {
    super(mistakes.map(({ line, col, message }) => `${file}:${line}:${col}: ${message}`).join("\n"));
    this.file = file;
    this.mistakes = mistakes;
    this.line = mistakes[0]?.line ?? 1;
    this.column = mistakes[0]?.col ?? 1;
  }
}

export interface ParsedFile<T> {
  value: T;
  findLine: (path: Mistake["path"]) => number;
  /** An error that points at a place in this file. */
  errorAt(mistake: Mistake): PolicyError;
}

const QUOTE_IT = 'Put the value in quotes, such as "*@acme.example".';
const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Remove or rename one of the two.",
  BAD_ALIAS: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
  TAG_RESOLVE_FAILED: "Put a value that starts with ! in quotes.",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put a value that holds ": " in quotes.',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};

/** YAML ends a line at a lone CR, but its library does not, and would take a whole file for its first comment. */
export function fixLineEnds(text: string): string {
  return text.replaceAll(/\r(?!\n)/g, "\n");
}

function findOffset(document: Document, { path, inKey }: Mistake): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const [index, key] of path.entries()) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[key as number] : pair?.value;
    const isLast = index === path.length - 1;
    const shown = pair && (!isLast || inKey || !isNode(node)) ? pair.key : node;
    if (!isNode(shown)) break;
    offset = shown.range?.[0] ?? offset;
  }
  return offset;
}

/** YAML reads a bare glob such as `*@acme.example` as an alias. */
function unresolvedAlias(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) offset ??= alias.range?.[0];
    },
  });
  return offset;
}

/** Parses YAML that a person wrote, and checks it. Throws a `PolicyError` that gives each mistake's place and fix. */
export function parseFile<T>(file: string, source: string, schema: z.ZodMiniType<T>): ParsedFile<T> {
  const lineCounter = new LineCounter();
  const errorAtOffset = (offset: number, message: string): PolicyError =>
    new PolicyError(file, [{ ...lineCounter.linePos(offset), message }]);
  if (source.length > MAX_FILE_LENGTH) {
    throw new PolicyError(file, [{ line: 1, col: 1, message: "this file is over 1 MiB. Split it with extends." }]);
  }
  if (source.includes("\0")) {
    throw new PolicyError(file, [{ line: 1, col: 1, message: "this is not UTF-8 text. Save it as UTF-8." }]);
  }

  const text = fixLineEnds(source.replace(/^\ufeff/, "").normalize());
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: "error",
  });
  const problem = document.errors[0] ?? document.warnings[0];
  if (problem) {
    const isGlob = /^\s*\*/.test(text.split("\n")[lineCounter.linePos(problem.pos[0]).line - 1] ?? "");
    const fix =
      (isGlob ? 'Put a name that starts with * in quotes: "*".' : SYNTAX_FIXES[problem.code]) ??
      "Check the indentation, brackets and quotes there.";
    throw errorAtOffset(problem.pos[0], `${problem.message.split(";", 1)[0]}. ${fix}`);
  }
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    const alias = unresolvedAlias(document);
    throw errorAtOffset(alias ?? 0, alias === undefined ? messageOf(error) : `* starts an alias in YAML. ${QUOTE_IT}`);
  }
  // A section whose lines are all commented out is as good as absent.
  if (isObject(value))
    for (const key in (schema as z.ZodMiniType as Partial<z.ZodMiniObject>).shape)
      if (value[key] === null) delete value[key];

  const errorAt = (...mistakes: Mistake[]): PolicyError =>
    new PolicyError(
      file,
      mistakes.map((mistake) => ({
        ...lineCounter.linePos(findOffset(document, mistake)),
        message: describeMistake(mistake),
      })),
    );
  const checked = schema.safeParse(value);
  if (!checked.success) throw errorAt(...mistakesIn(checked.error.issues, value).slice(0, MISTAKES_SHOWN));
  const findLine = (path: Mistake["path"]): number =>
    lineCounter.linePos(findOffset(document, { path, message: "" })).line;
  return { value: checked.data, findLine, errorAt };
}
