import { isUtf8 } from "node:buffer";
import { InputError, isObject, type JsonObject } from "../../../core/index.ts";
import { MAX_RECORD_SIZE, readLines, TOO_LARGE } from "./bytes.ts";
import type { Input } from "./files.ts";
import { countLines, Document, measureValue, tryParse } from "./json-text.ts";

/** One JSON object of a file: a line, a document, or an item of a list that is one of those. */
export interface JsonRecord {
  record: JsonObject;
  line: number;
  /** Set when the record is spread over lines, of which `line` is the first. */
  document?: Document | undefined;
  /** The list that the record is an item of. */
  list?: unknown[] | undefined;
}

/** Text that is not a record. `cut-off` is a record that the file ends inside. */
export interface Damage {
  record?: undefined;
  damage: "not-json" | "not-utf-8" | "cut-off";
  line: number;
  text: string;
}

export type FilePart = JsonRecord | Damage;

const MAX_LIST_DEPTH = 4;
/** The start of an object that is not a value inside another: where a write began in the middle of a torn line. */
const RECORD_START = /(?<![:,[] ?)\{"/g;
const MAX_RECOVERY_TRIES = 16;

const opensValue = (text: string): boolean => text[0] === "{" || text[0] === "[";

/** Splits a file into records: JSON Lines as they stream past, and JSON that is spread over lines once it is all in. */
export class RecordStream {
  /** The last line that has been read. */
  line = 0;
  readonly #chunks: AsyncGenerator<Buffer, void>;
  #chunk: Buffer = Buffer.alloc(0);
  #at = 0;
  #isUtf8 = true;
  #isFirstLine = true;
  /** The first line of a record that is spread over lines. From there on, the file is read whole. */
  #opening: string | undefined;
  #documents: Generator<FilePart, void> | undefined;
  /** Last first. */
  readonly #queue: FilePart[] = [];

  constructor(input: Input, onBytes?: (bytes: number) => void) {
    this.#chunks = readLines(input, onBytes);
  }

  /** The next part of what has been read. When there is none, call `fill`. */
  next(): FilePart | undefined {
    while (this.#queue.length === 0 && this.#opening === undefined && this.#at < this.#chunk.length) {
      const { text, isWhole, isValid } = this.#takeLine();
      const value = isValid && text.length > 2 ? tryParse(text) : undefined;
      if (isObject(value)) {
        this.#isFirstLine = false;
        return { record: value, line: this.line };
      }
      const parts = Array.isArray(value) ? toRecords(value, this.line) : this.#splitLine(text, isWhole);
      // A file that is cut off may well end inside a character.
      if (!isValid && !parts.some((part) => !part.record && part.damage === "cut-off")) parts.push(this.#notUtf8());
      this.putBack(parts);
      this.#isFirstLine &&= parts.length === 0;
    }
    return this.#queue.pop() ?? this.#documents?.next().value ?? undefined;
  }

  /** Reads on. False at the end of the file. */
  async fill(): Promise<boolean> {
    if (this.#opening === undefined) return this.#nextChunk();
    if (this.#documents) return false;
    const firstLine = this.line;
    const invalid: Damage[] = [];
    let text = this.#opening;
    do {
      if (this.#isUtf8) {
        const more = this.#chunk.toString("utf8", this.#at);
        this.line += countLines(more, 0, more.length);
        text += more;
      } else {
        while (this.#at < this.#chunk.length) {
          const line = this.#takeLine();
          if (!line.isValid && invalid.length === 0) invalid.push(this.#notUtf8());
          text += `${line.text}\n`;
        }
      }
      if (text.length > MAX_RECORD_SIZE) throw new InputError(TOO_LARGE);
    } while (await this.#nextChunk());
    this.putBack(invalid);
    this.#documents = splitDocuments(text, firstLine);
    return true;
  }

  /** Has `next` give these, in order, before any other. */
  putBack(parts: readonly FilePart[]): void {
    for (const part of parts.toReversed()) this.#queue.push(part);
  }

  async close(): Promise<void> {
    await this.#chunks.return();
  }

  async #nextChunk(): Promise<boolean> {
    const { value } = await this.#chunks.next();
    this.#chunk = value ?? Buffer.alloc(0);
    this.#at = 0;
    this.#isUtf8 = isUtf8(this.#chunk);
    return value !== undefined;
  }

  #takeLine(): { text: string; isWhole: boolean; isValid: boolean } {
    const start = this.#at;
    const newline = this.#chunk.indexOf(0x0a, start);
    const end = newline < 0 ? this.#chunk.length : newline;
    const text = this.#chunk.toString("utf8", start, end);
    this.#at = end + 1;
    this.line++;
    return {
      text,
      isWhole: newline >= 0,
      isValid: this.#isUtf8 || isUtf8(this.#chunk.subarray(start, end)),
    };
  }

  #notUtf8(): Damage {
    return { damage: "not-utf-8", line: this.line, text: "" };
  }

  /** A line that is not one record: blank, the start of a document, several records, or damage. */
  #splitLine(whole: string, isWhole: boolean): FilePart[] {
    const { line } = this;
    const parts: FilePart[] = [];
    // After a crash, a file system may leave NULs where nothing was written. Trimming also takes off a byte-order mark.
    let text = whole.replace(/^[\s\0]+/, "").trimEnd();
    while (opensValue(text)) {
      const { end, errorAt } = measureValue(text);
      const value = tryParse(errorAt === undefined ? text.slice(0, end) : text);
      if (value === undefined) break;
      for (const part of toRecords(value, line)) parts.push(part);
      text = errorAt === undefined ? text.slice(end).replace(/^[\s\0]+/, "") : "";
    }
    if (text === "") return parts;
    const reachesEnd = opensValue(text) && measureValue(text).end >= text.replaceAll("\0", "").length;
    if (reachesEnd && isWhole && parts.length === 0 && (this.#isFirstLine || text.length === 1)) {
      this.#opening = `${text}\n`;
      return parts;
    }
    const record = recoverRecord(text);
    parts.push({ damage: reachesEnd && !isWhole && !record ? "cut-off" : "not-json", line, text });
    return record ? [...parts, { record, line }] : parts;
  }
}

/** The whole record that follows a torn one on the same line. */
function recoverRecord(text: string): JsonObject | undefined {
  let tries = 0;
  for (const { index } of text.matchAll(RECORD_START)) {
    const value = tryParse(text.slice(index));
    if (isObject(value)) return value;
    if (++tries === MAX_RECOVERY_TRIES) break;
  }
  return undefined;
}

/** A value's objects: itself, or the items of a list or of lists in a list. */
function toRecords(value: unknown, line: number, document?: Document, list?: unknown[], depth = 0): FilePart[] {
  if (isObject(value)) return [{ record: value, line, document, list }];
  if (Array.isArray(value) && depth < MAX_LIST_DEPTH) {
    return value.flatMap((item) => toRecords(item, line, document, value, depth + 1));
  }
  return [{ damage: "not-json", line: document?.findLine(list) ?? line, text: "" }];
}

/** The records of a text that is one document, or several as `jq .` writes them. After damage it goes on at the next. */
function* splitDocuments(all: string, firstLine: number): Generator<FilePart, void> {
  const whole = tryParse(all);
  if (whole !== undefined) return yield* toRecords(whole, firstLine, new Document(whole, all, firstLine));
  let line = firstLine;
  for (let rest = all, gap; (gap = rest.search(/[^\s\0]/)) >= 0; ) {
    line += countLines(rest, 0, gap);
    rest = rest.slice(gap);
    const { end, errorAt = 0 } = measureValue(rest);
    const value = opensValue(rest) ? tryParse(rest.slice(0, end)) : undefined;
    const length = value === undefined ? rest.indexOf("\n{") + 1 || rest.length : end;
    const text = rest.slice(0, length);
    if (value !== undefined) yield* toRecords(value, line, new Document(value, text, line));
    else {
      const textEnd = text.trimEnd().length;
      const damage = opensValue(rest) && length === rest.length && end >= textEnd ? "cut-off" : "not-json";
      // An error that shows only in the next record is reported where this one starts.
      const isInside = errorAt < length || length === rest.length;
      yield { damage, line: line + (isInside ? countLines(text, 0, Math.min(errorAt, textEnd)) : 0), text };
    }
    line += countLines(rest, 0, length);
    rest = rest.slice(length);
  }
}
