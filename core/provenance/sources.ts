import type { Evidence } from "../decision.ts";
import { readHashes, storeHashes, type Hashes, type StoredHashes } from "./text-index.ts";
import { WordArchive, type StoredArchive } from "./word-archive.ts";
import { getLowBits, includesWord } from "./words.ts";

/** A result, an untrusted prompt or a call's arguments. */
export interface Source<Text = Hashes> {
  from: Evidence;
  /** Its place among the session's sources, from 1. */
  position: number;
  /** The position of the last earlier call that may have stored something for a later result to return. */
  lastStore: number;
  isPrivate?: boolean;
  /** The fields that its label declares with `vouches`. */
  fields?: readonly string[];
  text: Text;
}

export interface StoredSources {
  sources: Source<StoredHashes>[];
  hasDropped: boolean;
  archive?: StoredArchive;
}

/** The latest sources that fit in a budget, which is counted in characters of stored JSON. */
abstract class RecentSources {
  protected readonly sources: Source[] = [];
  hasDropped = false;
  #free: number;

  constructor(budget: number) {
    this.#free = budget;
  }

  protected abstract measure(source: Source): number;
  protected abstract forget(source: Source): void;

  add(source: Source): void {
    this.sources.push(source);
    this.#free -= this.measure(source);
    while (this.#free < 0) {
      const oldest = this.sources.shift() as Source;
      this.#free += this.measure(oldest);
      this.forget(oldest);
      this.hasDropped = true;
    }
  }

  restore(stored: StoredSources | undefined): this {
    for (const source of stored?.sources ?? []) this.add({ ...source, text: readHashes(source.text) });
    this.hasDropped ||= stored?.hasDropped === true;
    return this;
  }

  toJSON(): StoredSources {
    const sources = this.sources.map((source) => ({ ...source, text: storeHashes(source.text) }));
    return { sources, hasDropped: this.hasDropped };
  }
}

function measureOrigin({ from, fields }: Source): number {
  return 128 + from.call.length + from.tool.length + (from.subject?.length ?? 0) + (fields?.join().length ?? 0);
}

/** Sources by the values that they supplied. The oldest are dropped, which loses only what they vouched for. */
export class Suppliers extends RecentSources {
  readonly #byHash = { values: new Map<string, Source[]>(), links: new Map<string, Source[]>() };

  /** The earliest source that supplied a value, or else a link. */
  find(hash: string, orLink = false): Source | undefined {
    return this.#byHash.values.get(hash)?.[0] ?? (orLink ? this.#byHash.links.get(hash)?.[0] : undefined);
  }

  override add(source: Source): void {
    if (source.text.values.length + source.text.links.length === 0) return;
    for (const kind of ["values", "links"] as const) {
      const index = this.#byHash[kind];
      for (const hash of source.text[kind]) if (!index.get(hash)?.push(source)) index.set(hash, [source]);
    }
    super.add(source);
  }

  protected measure(source: Source): number {
    return measureOrigin(source) + 21 * (source.text.values.length + source.text.links.length);
  }

  protected forget({ text }: Source): void {
    for (const kind of ["values", "links"] as const) {
      const index = this.#byHash[kind];
      for (const hash of text[kind])
        if (index.get(hash)?.length === 1) index.delete(hash);
        else index.get(hash)?.shift();
    }
  }
}

/** Each lookup scans every recent source, so a short one is charged this much to keep them few. */
const MIN_MENTION_COST = 1024;
/** Scanning this many is quick, so a short session does without the 128 KB of counts that spare a long one the scan. */
const MAX_UNCOUNTED_SOURCES = 16;

/** Sources by the words that they mention. Forgetting a word would loosen a verdict, so the oldest are archived. */
export class Mentions extends RecentSources {
  readonly #archive: WordArchive;
  /** How many recent words have each 16 bits of hash. Most lookups find a zero here, and skip the scan. */
  #counts: Uint16Array | undefined;

  constructor(budget: number, archiveBytes: number, archive?: StoredArchive) {
    super(budget);
    this.#archive = new WordArchive(archiveBytes, archive);
  }

  /** The earliest recent source, before the position `before`, that holds all these words. */
  find(words: readonly number[], before = Infinity): Source | undefined {
    const [first] = words;
    if (first === undefined || words.some((word) => this.#counts?.[getLowBits(word)] === 0)) return undefined;
    for (const source of this.sources) {
      if (source.position >= before) break;
      const held = source.text.words;
      if (includesWord(held, first) && words.every((word) => includesWord(held, word))) return source;
    }
    return undefined;
  }

  /** Whether older sources may hold all these words. The archive cannot tell whether one source held them together. */
  isArchived(words: readonly number[], before = Infinity): boolean {
    return words.length > 0 && words.every((word) => this.#archive.has(word, before));
  }

  override add(source: Source): void {
    if (source.text.words.length === 0) return;
    if (!this.#counts && this.sources.length === MAX_UNCOUNTED_SOURCES) {
      this.#counts = new Uint16Array(2 ** 16);
      for (const earlier of this.sources) this.#count(earlier, 1);
    }
    this.#count(source, 1);
    super.add(source);
  }

  override toJSON(): StoredSources {
    return { ...super.toJSON(), archive: this.#archive.toJSON() };
  }

  protected measure(source: Source): number {
    return Math.max(MIN_MENTION_COST, measureOrigin(source) + 9 * source.text.words.length);
  }

  protected forget(source: Source): void {
    this.#count(source, -1);
    for (const word of source.text.words) this.#archive.add(word, source.position);
  }

  #count({ text }: Source, change: 1 | -1): void {
    const counts = this.#counts;
    if (counts) for (const word of text.words) (counts[getLowBits(word)] as number) += change;
  }
}
