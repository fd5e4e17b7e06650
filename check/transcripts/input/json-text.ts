// Positions in JSON text, which JSON.parse does not give.
import { visit } from "jsonc-parser";
import { findClosingQuote, parseExactJson } from "../../../core/exact-json.ts";
import type { JsonObject } from "../../../core/index.ts";

const STRICT = { disallowComments: true };
/** Thrown by a visitor that has seen enough, since jsonc-parser has no other way to stop. */
const STOP = new Error("stop");

/** Undefined if the text is not JSON. */
export function tryParse(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

export function countLines(text: string, from: number, to: number): number {
  let lines = 0;
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

/** Where the object or list that starts `text` ends or, if it is not valid, the span of the first thing wrong. */
export function measureValue(text: string): { end: number; errorAt?: number } {
  let found: { end: number; errorAt?: number } = { end: 0, errorAt: 0 };
  let depth = 0;
  const open = (): void => {
    depth++;
  };
  const close = (offset: number): void => {
    if (--depth > 0) return;
    found = { end: offset + 1 };
    throw STOP;
  };
  const onError = (_code: unknown, offset: number, length: number): void => {
    found = { end: offset + length, errorAt: offset };
    throw STOP;
  };
  try {
    visit(text, { onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close, onError }, STRICT);
  } catch {
    // Stopped, or nested too deeply to follow, which counts as an error at the start.
  }
  return found;
}

/** One JSON value that is spread over many lines. */
export class Document {
  readonly value: unknown;
  readonly #text: string;
  readonly #firstLine: number;
  #lines: Map<unknown, number> | undefined;

  constructor(value: unknown, text: string, firstLine: number) {
    this.value = value;
    this.#text = text;
    this.#firstLine = firstLine;
  }

  /** The line on which an object or a list of `value` opens. */
  findLine(node: unknown): number | undefined {
    return (this.#lines ??= this.#locate()).get(node);
  }

  /** Goes through the text and the parsed value in step. Of a repeated key the last wins, as it does in the value. */
  #locate(): Map<unknown, number> {
    const lines = new Map<unknown, number>();
    const outer: { node: unknown; isList: boolean; index: number }[] = [];
    let inner: (typeof outer)[number] = { node: [this.value], isList: true, index: 0 };
    const text = this.#text;
    let line = this.#firstLine;
    // The latest string. In an object, that is the key of any object or list that opens next.
    let [keyStart, keyEnd] = [0, 0];
    for (let at = 0; at < text.length; at++) {
      const character = text[at];
      if (character === " ") continue;
      if (character === '"') {
        keyStart = at;
        keyEnd = at = findClosingQuote(text, at);
      } else if (character === "\n") line++;
      else if (character === "{" || character === "[") {
        outer.push(inner);
        const key = inner.isList ? inner.index : (JSON.parse(text.slice(keyStart, keyEnd + 1)) as string);
        inner = { node: (inner.node as JsonObject | undefined)?.[key], isList: character === "[", index: 0 };
        lines.set(inner.node, line);
      } else if (character === "}" || character === "]") inner = outer.pop() ?? inner;
      else if (character === ",") inner.index++;
    }
    return lines;
  }
}
