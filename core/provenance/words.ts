import { quickHashText } from "../hash.ts";

/** A date, a time or an amount is one word, so that "10:24" does not mention the id 24. */
const WORD = /[\p{L}\p{N}]+(?:(?<=\d)[-:.]\d+)*/gu;
const WORD_HERE = new RegExp(WORD.source, "uy");
/** "id13" mentions 13. */
const NUMBERED = /^\p{L}+(\d+)$/u;
const JOINS_NUMBERS = Array.from("-:.", (sign) => sign.charCodeAt(0));
const PLAIN_SHAPE = 1;
const MAX_SHAPE_LENGTH = 16;
const HASH_RANGE = 2 ** 32;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz";
const MAX_HASH_DIGITS = 8;
const DECODER = new TextDecoder();
const SLOTS = 1024;
const EMPTY_SLOT = 0;
/** A word that is to be left out falls in this slot, so each word that does must be compared. */
const EXCEPTED_SLOT = -1;
/** Scratch space for `hashWords`: the latest hash to fall in each slot, by which it skips most repeats. */
const recentHashes = new Float64Array(SLOTS);

export const SHORT_NUMBER = /^\d{1,3}$/;

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;

function fold(text: string): string {
  return (/[^\0-\x7f]/.test(text) ? text.normalize("NFKC").replaceAll(/\p{Cf}/gu, "") : text).toLowerCase();
}

/** The words of a text, ignoring case, width, punctuation and invisible characters. */
export function splitWords(text: string): string[] {
  return fold(text).match(WORD) ?? [];
}

/** Plain words share one shape. Numbers, numbered names ("msg42") and other ids have one for each length. */
function classifyWord(text: string, start = 0, end = text.length): number {
  let digits = 0;
  let firstDigit = 0;
  for (let at = start; at < end; at++) if (isDigit(text.charCodeAt(at)) && digits++ === 0) firstDigit = at;
  if (digits === 0) return PLAIN_SHAPE;
  const kind = digits === end - start ? 0 : firstDigit + digits === end ? 1 : 2;
  return 1 + kind * MAX_SHAPE_LENGTH + Math.min(end - start, MAX_SHAPE_LENGTH);
}

/**
 * A word's shape, above 32 bits of hash. The hash can be forged, which is safe because finding a word only ever makes a
 * verdict stricter.
 */
export function hashWord(word: string): number {
  return classifyWord(word) * HASH_RANGE + (quickHashText(word) >>> 0);
}

/**
 * The hashes of a text's words and of the numbers that end them, in no order and with some repeats. Words in `except`
 * are left out, by their letters and not by a hash that could be forged.
 */
export function hashWords(raw: string, except: ReadonlySet<string>): { hashes: number[]; leftOut: Set<string> } {
  const text = fold(raw);
  const hashes: number[] = [];
  const leftOut = new Set<string>();
  recentHashes.fill(EMPTY_SLOT);
  for (const word of except) recentHashes[quickHashText(word) & (SLOTS - 1)] = EXCEPTED_SLOT;

  for (let next = 0; next < text.length; ) {
    // Most words are ASCII letters and digits. Those are hashed where they stand, twice as fast as `WORD` finds them.
    const start = next;
    let end = start;
    let isPlain = true;
    let code = text.charCodeAt(end);
    while ((code >= 0x61 && code <= 0x7a) || isDigit(code)) {
      isPlain &&= code >= 0x61;
      code = ++end < text.length ? text.charCodeAt(end) : 0;
    }
    next = end + 1;
    if (code >= 0x80 || (!isPlain && JOINS_NUMBERS.includes(code))) {
      WORD_HERE.lastIndex = start;
      if (WORD_HERE.test(text)) next = end = WORD_HERE.lastIndex;
      isPlain = false;
    }
    if (end === start) continue;
    // The number that ends a word is read again, as a word of its own.
    const number = !isPlain && isDigit(text.charCodeAt(end - 1)) && NUMBERED.exec(text.slice(start, end))?.[1];
    if (number) next = end - number.length;

    const shape = isPlain ? PLAIN_SHAPE : classifyWord(text, start, end);
    const bits = quickHashText(text, start, end);
    const hash = shape * HASH_RANGE + (bits >>> 0);
    const slot = bits & (SLOTS - 1);
    if (recentHashes[slot] === hash) continue;
    if (recentHashes[slot] !== EXCEPTED_SLOT) hashes.push((recentHashes[slot] = hash));
    else if (except.has(text.slice(start, end))) leftOut.add(text.slice(start, end));
    else hashes.push(hash);
  }
  return { hashes, leftOut };
}

export function getShape(hash: number): number {
  return Math.floor(hash / HASH_RANGE);
}

/** The same word as storage format 1 hashed it: 30 bits, and the shape 0. */
export function toShapeless(hash: number): number {
  return hash >>> 2;
}

/** In base 36, with spaces between. Writing digits into bytes is many times faster than `toString(36)` and `join`. */
export function formatWordHashes(hashes: Float64Array): string {
  const bytes = new Uint8Array(hashes.length * (MAX_HASH_DIGITS + 1)).fill(0x20);
  let at = bytes.length;
  for (let nth = hashes.length - 1; nth >= 0; nth--, at--) {
    let rest = hashes[nth] as number;
    do {
      const higher = Math.floor(rest / 36);
      bytes[--at] = DIGITS.charCodeAt(rest - higher * 36);
      rest = higher;
    } while (rest > 0);
  }
  return DECODER.decode(bytes.subarray(at + 1));
}

/** Bits that a word's hash has in every storage format. */
export function getLowBits(hash: number): number {
  return (hash < HASH_RANGE ? hash : toShapeless(hash)) & 0xffff;
}

/** Whether sorted hashes include a word. */
export function includesWord(sorted: Float64Array, hash: number): boolean {
  const wanted = (sorted[0] as number) < HASH_RANGE ? toShapeless(hash) : hash;
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < wanted) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === wanted;
}
