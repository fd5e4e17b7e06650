import { getShape, toShapeless } from "./words.ts";

const FIRST_PAGE_BYTES = 1024;
/** With `PROBES`, this makes about one false match in 25,000 lookups of a full page. */
const BYTES_PER_WORD = 3;
const PROBES = 8;

/** A Bloom filter. `since` is the position in the session of the earliest text in it. */
interface Page<Bits = Uint8Array> {
  since: number;
  words: number;
  bits: Bits;
}

export type StoredArchive = [shape: number, pages: Page<string>[]][];

function findBit({ bits }: Page, hash: number, probe: number): number {
  const mixed = Math.imul(hash + Math.imul(probe, 0x9e3779b9), 0x85ebca6b);
  return (Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 8) & (bits.length * 8 - 1);
}

function pageHas(page: Page, hash: number): boolean {
  for (let probe = 0; probe < PROBES; probe++) {
    const bit = findBit(page, hash, probe);
    if (!((page.bits[bit >>> 3] as number) & (1 << (bit & 7)))) return false;
  }
  return true;
}

/**
 * The words of texts too old to keep one by one. It never forgets a word, and never outgrows its budget: once that is
 * spent it matches more and more words that it was not given, which only makes verdicts stricter.
 *
 * Each shape of word has pages of its own, so that a flood of hashes or base64 does not blur the record of short ids.
 */
export class WordArchive {
  readonly #shapes = new Map<number, Page[]>();
  #freeBytes: number;

  constructor(maxBytes: number, stored: StoredArchive = []) {
    this.#freeBytes = maxBytes;
    for (const [shape, storedPages] of stored) {
      const pages = storedPages.map((page) => ({
        ...page,
        bits: Uint8Array.from(atob(page.bits), (byte) => byte.charCodeAt(0)),
      }));
      this.#shapes.set(shape, pages);
      for (const { bits } of pages) this.#freeBytes -= bits.length;
    }
  }

  /** Whether the word may be in a text from before the position `before`. */
  has(hash: number, before: number): boolean {
    return this.#holds(hash, before) || this.#holds(toShapeless(hash), before);
  }

  add(hash: number, position: number): void {
    if (this.#holds(hash, Infinity)) return;
    const page = this.#openPage(getShape(hash), position);
    page.words++;
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = findBit(page, hash, probe);
      (page.bits[bit >>> 3] as number) |= 1 << (bit & 7);
    }
  }

  toJSON(): StoredArchive {
    const encode = (bits: Uint8Array): string => btoa(Array.from(bits, (byte) => String.fromCharCode(byte)).join(""));
    return Array.from(this.#shapes, ([shape, pages]) => [
      shape,
      pages.map((page) => ({ ...page, bits: encode(page.bits) })),
    ]);
  }

  #holds(hash: number, before: number): boolean {
    const bits = hash | 0;
    for (const page of this.#shapes.get(getShape(hash)) ?? [])
      if (page.since < before && pageHas(page, bits)) return true;
    return false;
  }

  /** Each new page is twice the last, and takes at most half of what is free, so that other shapes can still grow. */
  #openPage(shape: number, position: number): Page {
    const pages = this.#shapes.get(shape) ?? [];
    const last = pages.at(-1);
    const size = last ? last.bits.length * 2 : FIRST_PAGE_BYTES;
    if (last && (last.words * BYTES_PER_WORD < last.bits.length || size > this.#freeBytes / 2)) return last;
    const page = { since: position, words: 0, bits: new Uint8Array(size) };
    this.#freeBytes -= size;
    this.#shapes.set(shape, [...pages, page]);
    return page;
  }
}
