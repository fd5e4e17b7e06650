import { quickHash } from "../hash.ts";

/** A date, a time or an amount is one word, so that "10:24" does not name the id 24. */
const WORD = /[\p{L}\p{N}]+(?:(?<=\d)[-:.]\d+)*/gu;

export const SHORT_NUMBER = /^\d{1,3}$/;

/** The words that a value or a text is made of, whatever their case, width, punctuation or invisible characters. */
export function wordsOf(text: string): string[] {
  return (
    text
      .normalize("NFKC")
      .replaceAll(/\p{Cf}/gu, "")
      .toLowerCase()
      .match(WORD) ?? []
  );
}

/** Hashes in a row, each after a space. They are sorted, so that the text cannot be read back from them. */
export type Index = string;

export function indexOf(hashes: Iterable<string>): Index {
  return ` ${[...new Set(hashes)].sort().join(" ")} `;
}

export function inIndex(index: Index | undefined, hash: string): boolean {
  return typeof index === "string" && index.includes(` ${hash} `);
}

/** Finding a word only ever makes a verdict stricter, so a quick hash is enough. */
export function hashWord(word: string): string {
  return (quickHash(word) >>> 2).toString(36);
}
