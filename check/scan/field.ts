import { findNodeAtLocation, parse, parseTree, printParseErrorCode, type ParseError } from "jsonc-parser";
import { TomlError, parse as parseToml } from "smol-toml";
import { isCollection, isNode, isPair, isScalar, parseDocument } from "yaml";
import { InputError, isObject, messageOf } from "../../core/index.ts";
import { fixLineEnds } from "../../core/policy-file/parse.ts";

type Path = readonly (string | number)[];

/** The file that a value was read from. */
interface Origin {
  file: string;
  text: string;
  /** The offsets between which the value at `path` is written, from its key on. */
  findRange(path: Path): [start: number, end: number] | undefined;
}

export class ConfigError extends InputError {
  readonly file: string;
  readonly line: number;

  constructor(file: string, line: number, message: string) {
    super(message);
    this.file = file;
    this.line = line;
  }
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** A value in a YAML, JSON or TOML file, which can say where it is written. A missing one points at its parent. */
export class Field {
  readonly value: unknown;
  readonly #origin: Origin;
  readonly #path: Path;
  #found: Map<RegExp, string | undefined> | undefined;

  constructor(value: unknown, origin: Origin, path: Path = []) {
    this.value = value;
    this.#origin = origin;
    this.#path = path;
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** A scalar as text. Anything else is empty. */
  get text(): string {
    const { value } = this;
    return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value) : "";
  }

  get(...keys: string[]): Field {
    const value = keys.reduce((at, key) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined), this.value);
    return new Field(value, this.#origin, [...this.#path, ...keys]);
  }

  entries(): [string, Field][] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => [key, this.get(key)]) : [];
  }

  /** A list's items. Any other value is a list of one. */
  items(): Field[] {
    if (!Array.isArray(this.value)) return this.exists ? [this] : [];
    return this.value.map((item, index) => new Field(item, this.#origin, [...this.#path, index]));
  }

  /** The first match in its text. It is remembered, since each scenario of a workflow asks again. */
  find(pattern: RegExp): string | undefined {
    this.#found ??= new Map();
    if (!this.#found.has(pattern)) this.#found.set(pattern, pattern.exec(this.text)?.[0]);
    return this.#found.get(pattern);
  }

  /** Another value that counts as written here, such as the parsed form of this text. */
  with(value: unknown): Field {
    return new Field(value, this.#origin, this.#path);
  }

  /** The line that holds `excerpt`, if the value is written with it, and else the value's first line. */
  locate(excerpt = ""): { file: string; line: number } {
    const { file, text } = this.#origin;
    for (let depth = this.#path.length; depth > 0; depth--) {
      const [start, end] = this.#origin.findRange(this.#path.slice(0, depth)) ?? [];
      if (start === undefined) continue;
      return { file, line: lineAt(text, start + Math.max(0, text.slice(start, end).indexOf(excerpt))) };
    }
    return { file, line: 1 };
  }
}

/** Where an entry of a YAML mapping or list is written, from its key on. */
interface Span {
  key: unknown;
  start: number;
  end: number;
  inner: Span[] | undefined;
}

function listSpans(collection: unknown): Span[] | undefined {
  if (!isCollection(collection)) return undefined;
  const spans: Span[] = [];
  for (const [index, item] of collection.items.entries()) {
    const [key, node] = isPair(item) ? [item.key, item.value] : [undefined, item];
    if (!isNode(node) || !node.range || !(key === undefined || isScalar(key))) continue;
    const start = key?.range?.[0] ?? node.range[0];
    spans.push({ key: key ? key.value : index, start, end: node.range[1], inner: listSpans(node) });
  }
  return spans;
}

function findSpan(spans: Span[] | undefined, [first, ...rest]: Path): Span | undefined {
  const span = spans?.find(({ key }) => key === first);
  return rest.length > 0 ? findSpan(span?.inner, rest) : span;
}

function readYaml(file: string, text: string): Field {
  const document = parseDocument(text, { prettyErrors: false, logLevel: "error" });
  const [error] = document.errors;
  if (error) throw new ConfigError(file, lineAt(text, error.pos[0]), `This is not valid YAML: ${error.message}.`);
  // To keep each file's whole syntax tree instead would add a tenth to a large scan, in garbage collection.
  const spans = listSpans(document.contents);
  const findRange: Origin["findRange"] = (path) => {
    const span = findSpan(spans, path);
    return span && [span.start, span.end];
  };
  return new Field(document.toJS(), { file, text, findRange });
}

function readJson(file: string, text: string): Field {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const fault = printParseErrorCode(error.error).replaceAll(/\B[A-Z]/g, " $&");
    throw new ConfigError(file, lineAt(text, error.offset), `This is not valid JSON: ${fault.toLowerCase()}.`);
  }
  const findRange: Origin["findRange"] = (path) => {
    const tree = parseTree(text);
    const node = tree && findNodeAtLocation(tree, [...path]);
    return node && [node.offset, node.offset + node.length];
  };
  return new Field(value, { file, text, findRange });
}

function readToml(file: string, text: string): Field {
  // The parser keeps no positions, so each key is looked for after the one before it, outside comments.
  const code = text.replaceAll(/^[ \t]*#.*/gm, (comment) => " ".repeat(comment.length));
  const findRange: Origin["findRange"] = (path) => {
    const keys = path.filter((key) => typeof key === "string");
    const start = keys.reduce((from, key) => (from < 0 ? from : code.indexOf(key, from)), 0);
    return start < 0 ? undefined : [start, start];
  };
  return new Field(parseToml(text), { file, text, findRange });
}

/** Parses a file by its extension. Throws a `ConfigError` if it does not parse. */
export function parseConfig(file: string, text: string): Field {
  try {
    return (/\.ya?ml$/.test(file) ? readYaml : file.endsWith(".toml") ? readToml : readJson)(file, fixLineEnds(text));
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const [cause] = messageOf(error).split("\n");
    throw new ConfigError(file, error instanceof TomlError ? error.line : 1, `This does not parse: ${cause}.`);
  }
}

/** JSON in a workflow's input. Of text that does not parse, `settings` holds what could be made out. */
export function parseEmbedded(field: Field): { settings: Field; isValid: boolean } {
  const errors: ParseError[] = [];
  // A number is valid JSON both inside quotes and outside.
  const value: unknown = parse(field.text.replaceAll(/\$\{\{.{0,500}?\}\}/gs, "0"), errors);
  return { settings: field.with(value), isValid: errors.length === 0 };
}

/** A line of a file, and what it contributes to a finding. */
export interface Clue {
  field: Field;
  /** The part of the field that matters, as it is written. */
  excerpt?: string;
  /** What it is, such as a tool or a secret's name. */
  name: string;
  /** What it does, as words that follow its name. */
  note: string;
}
