import { percentDecode } from "../../core/net/index.ts";

/** Where text came from. A result can be both private and untrusted, and a prompt is neither. */
export const PRIVATE = 1;
export const UNTRUSTED = 2;
/** It is masked as private, but raises no severity: its tool is unlisted, or the result itself is not on record. */
export const ASSUMED = 4;
/** The agent wrote it. */
export const WRITTEN = 8;

const SOURCE_BITS = 4;
const SOURCE_MASK = (1 << SOURCE_BITS) - 1;
/** Phrases of up to this many words are indexed. A longer value is looked up as overlapping phrases. */
export const PHRASE_WORDS = 3;
/** 16 MB, which holds some ten megabytes of prose. */
const MAX_SLOTS = 1 << 22;

/** Scripts that put no spaces between words are indexed by character. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
export const WORD = new RegExp(`[${UNSPACED}]|[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]+`, "gv");

const WORD_HERE = new RegExp(WORD, "yv");

/** Results hold JSON and URLs, whose escapes a model reads through. JSON text inside JSON has each backslash doubled. */
function simplify(text: string): string {
  const unescaped = text
    .replaceAll(/(?<!\\)\\+[nrt]/g, " ")
    .replaceAll(/(?<!\\)\\+u([\da-fA-F]{4})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  return percentDecode(unescaped).normalize().toLowerCase();
}

/** The words of a text, whatever its case and punctuation. */
export function splitWords(text: string): string[] {
  return simplify(text).match(WORD) ?? [];
}

/** Where the word that starts here ends, or `start` if none does. The pattern is slow, so ASCII is read without it. */
function findWordEnd(text: string, start: number): number {
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) {
      WORD_HERE.lastIndex = start;
      return WORD_HERE.test(text) ? WORD_HERE.lastIndex : start;
    }
    if (!((code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39))) return at;
  }
  return text.length;
}

/** FNV-1a. */
function hashWord(text: string, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

/** The hash of a phrase with one more word. That of no words is 0. */
const extendPhrase = (phrase: number, word: number): number => Math.imul((phrase ^ (phrase >>> 16)) + word, 0x9e3779b1);

/** A slot holds a phrase's key above its source, and 0 when it is free. */
const toKey = (hash: number): number => (hash ^ (hash >>> 15)) >>> SOURCE_BITS || 1;

/** Remembers where each word and short phrase was first seen. A `Map` would take ten times the memory. */
export class WordIndex {
  #slots = new Uint32Array(256);
  #used = 0;

  /** Gives false if the index is full, so that some of the text is missing from it. */
  add(text: string, source: number): boolean {
    const plain = simplify(text);
    // The phrases of one and of two words that end with the latest word.
    let [one, two] = [0, 0];
    for (let at = 0; at < plain.length; at++) {
      const end = findWordEnd(plain, at);
      if (end === at) continue;
      if (this.#used * 4 >= MAX_SLOTS * 3 - 4 * PHRASE_WORDS) return false;
      const word = hashWord(plain, at, end);
      this.#insert(extendPhrase(two, word), source);
      this.#insert((two = extendPhrase(one, word)), source);
      this.#insert((one = extendPhrase(0, word)), source);
      at = end - 1;
    }
    return true;
  }

  /** Where a phrase of up to `PHRASE_WORDS` words was first seen, if it was. */
  findSource(words: readonly string[]): number | undefined {
    const phrase = words.reduce((hash, word) => extendPhrase(hash, hashWord(word, 0, word.length)), 0);
    const entry = this.#slots[this.#findSlot(toKey(phrase))];
    return entry ? entry & SOURCE_MASK : undefined;
  }

  #insert(phrase: number, source: number): void {
    const key = toKey(phrase);
    const slot = this.#findSlot(key);
    if (this.#slots[slot] !== 0) return;
    this.#slots[slot] = (key << SOURCE_BITS) | source;
    if (++this.#used * 4 > this.#slots.length * 3) this.#grow();
  }

  #findSlot(key: number): number {
    const last = this.#slots.length - 1;
    let slot = key & last;
    for (let entry = this.#slots[slot]; entry && entry >>> SOURCE_BITS !== key; entry = this.#slots[slot]) {
      slot = (slot + 1) & last;
    }
    return slot;
  }

  #grow(): void {
    const entries = this.#slots;
    this.#slots = new Uint32Array(entries.length * 2);
    for (const entry of entries) if (entry !== 0) this.#slots[this.#findSlot(entry >>> SOURCE_BITS)] = entry;
  }
}
