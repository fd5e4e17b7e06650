import { InputError } from "../../core/index.ts";
import type { Remark } from "../outcome.ts";
import type { Replay } from "../replay.ts";
import type { Format, Reader } from "./format.ts";
import { FORMATS } from "./formats/index.ts";
import { causeOf, type Input } from "./input/files.ts";
import { Records, type Entry } from "./input/records.ts";
import { Text } from "./input/text.ts";
import { Place, TooDamaged, UNREADABLE, type Transcript } from "./transcript.ts";
import { looksLikeCall } from "./values.ts";

/** How many records, and how many other lines, may come before the one that shows a file's format. */
const PATIENCE = { records: 1000, damage: 100 };
const JSON_FILE = /\.(?:jsonl?|ndjson|log)(?:\.gz)?$/i;
/** What shows that JSON which does not parse was a transcript. */
const TRANSCRIPT_TEXT = new RegExp(
  [
    '"(?:tool_?calls|tool_?call_?id|tool_use|function_?call|parentUuid|projectHash|resourceSpans|span_?id)"',
    '"(?:gen_ai\\.|openinference\\.|ATIF-v)',
    '"role"\\s*:\\s*"(?:user|assistant|system)"',
    '"type"\\s*:\\s*"(?:call|session|human|session_meta|response_item|thread\\.started)"',
  ].join("|"),
  "i",
);

const DAMAGED = "this is not a valid JSON record, so a call may be missed";
const CUT_OFF = "the last record is cut off, and was not checked";

class NoTranscript extends Error {}

/** A file's format, and the record that showed it. */
export interface Found {
  format: Format;
  entry: Entry;
}

/** A file that is being read: first until its format shows, and then record by record into that format's reader. */
export class Cursor {
  readonly input: Input;
  found: Found | undefined;
  readonly #replay: Replay;
  readonly #records: Records;
  #transcript: Transcript | undefined;
  #reader: Reader | undefined;
  #list: unknown[] | undefined;
  /** Damage from before the format showed. It is nothing to report unless the file is a transcript. */
  readonly #early: { line: number; cutOff: boolean }[] = [];
  #fault: Remark | undefined;
  #stopped = false;

  constructor(input: Input, replay: Replay, onBytes?: (bytes: number) => void) {
    this.input = input;
    this.#replay = replay;
    this.#records = new Records(new Text(input, onBytes), (line, text, cutOff) => this.#damage(line, text, cutOff));
  }

  /** Sets `found`, unless the file is no transcript. It reports nothing, and leaves every record to be read. */
  async recognise(): Promise<void> {
    const held: Entry[] = [];
    try {
      while (!this.found && held.length < PATIENCE.records) {
        const entry = this.#records.next();
        if (!entry) {
          const more = this.#records.fill();
          if (more === true || (await more)) continue;
          break;
        }
        held.push(entry);
        const format = FORMATS.find((candidate) => candidate.recognises(entry.record));
        if (format) this.found = { format, entry };
      }
    } catch (error) {
      if (!(error instanceof NoTranscript)) this.#fault = this.#remarkOn(error);
    }
    if (this.found) return this.#records.putBack(held);
    this.close();
    const call = held.find(({ record }) => looksLikeCall(record));
    if (!call) return;
    const line = call.document?.lineOf(call.record) ?? call.line;
    this.#fault ??= { file: this.input.file, line, message: `${UNREADABLE}: the format is not one that is known` };
  }

  /** Accounts for a file whose format did not show. */
  reject(): void {
    const { file, origin } = this.input;
    const { errors, skipped } = this.#replay.outcome;
    const [first] = this.#early;
    if (this.#fault) errors.push(this.#fault);
    else if (origin !== "named") skipped.push(file);
    else if (first) errors.push({ file, line: first.line, message: "this is not JSON, so it is not a transcript" });
    else if (this.#records.line === 0) errors.push({ file, message: "this is empty, so there is nothing to check" });
    else errors.push({ file, message: "this is not a transcript in any known format" });
  }

  start(transcript: Transcript): void {
    this.#transcript = transcript;
    this.#fault = undefined;
    this.#replay.outcome.summary.files++;
    for (const { line, cutOff } of this.#early) this.#damage(line, "", cutOff);
  }

  /** The next record, or undefined at the end. It is a promise only when text has to be waited for. */
  next(): Entry | undefined | Promise<Entry | undefined> {
    try {
      while (!this.#stopped) {
        const entry = this.#records.next();
        if (entry) return entry;
        const more = this.#records.fill();
        if (more === false) break;
        if (more !== true)
          return more.then(
            () => this.next(),
            (error) => this.#stop(error),
          );
      }
    } catch (error) {
      this.#stop(error);
    }
    return undefined;
  }

  /** Hands a record to the reader. */
  play(entry: Entry): void | Promise<void> {
    const transcript = this.#transcript as Transcript;
    try {
      const format = this.found?.format as Format;
      if (entry.list !== this.#list && !format.joinsLists) this.#endReader();
      this.#list = entry.list;
      transcript.entry = entry;
      const inner = format.unpack?.(entry.record);
      if (inner) this.#records.putBack(inner.map((record) => ({ ...entry, record })));
      return (this.#reader ??= format.reader(transcript)).read(entry.record)?.catch((error) => this.#failed(error));
    } catch (error) {
      this.#failed(error);
    }
  }

  async playAll(): Promise<void> {
    for (let waiting; (waiting = this.#playReady()); ) await waiting;
    this.finish();
  }

  /** Plays records until one has to be waited for. The loop is faster outside an async function. */
  #playReady(): Promise<void> | undefined {
    for (let next; (next = this.next()); ) {
      const waiting = next instanceof Promise ? next.then((entry) => entry && this.play(entry)) : this.play(next);
      if (waiting) return waiting;
    }
    return undefined;
  }

  finish(): void {
    this.#endReader();
    this.close();
  }

  close(): void {
    this.#records.close();
  }

  #endReader(): void {
    const reader = this.#reader;
    this.#reader = undefined;
    try {
      reader?.end?.();
    } catch (error) {
      this.#failed(error);
    }
  }

  #failed(error: unknown): void {
    const transcript = this.#transcript as Transcript;
    try {
      if (error instanceof TooDamaged) throw error;
      const message =
        error instanceof InputError ? error.message : `this record cannot be read (${(error as Error).name})`;
      transcript.error(transcript.entry.record, message);
    } catch (last) {
      this.#stop(last);
    }
  }

  #stop(error: unknown): undefined {
    if (!this.#stopped) this.#replay.outcome.errors.push(this.#remarkOn(error));
    this.#stopped = true;
  }

  #remarkOn(error: unknown): Remark {
    const message = error instanceof InputError ? error.message : causeOf(error);
    const { line } = this.#records;
    return line > 0 ? { file: this.input.file, line, message } : { file: this.input.file, message };
  }

  #damage(line: number, text: string, cutOff: boolean): void {
    const { file, origin } = this.input;
    if (this.#transcript) {
      if (cutOff) this.#transcript.warn(new Place(file, line), CUT_OFF);
      else this.#transcript.error(new Place(file, line), DAMAGED);
      return;
    }
    const isJson = text[0] === "{" || text[0] === "[";
    if (isJson && TRANSCRIPT_TEXT.test(text)) this.#fault ??= { file, line, message: DAMAGED };
    // Prose or source code that quotes a transcript is not one.
    const isProse = !isJson && this.#early.length === 0 && origin !== "named" && !JSON_FILE.test(file);
    if (this.#early.push({ line, cutOff }) === PATIENCE.damage || isProse) throw new NoTranscript();
  }
}
