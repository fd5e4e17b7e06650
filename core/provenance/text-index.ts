import { parse } from "yaml";
import { isObject, pathsBelow, valuesAt, type JsonObject } from "../json.ts";
import { splitPaths } from "../labels/destinations.ts";
import { unwrap } from "../labels/emptiness.ts";
import { findLinks } from "../net/index.ts";
import { hashMentionedWords } from "./mentioned-words.ts";
import { MAX_VALUES_PER_TEXT, findKeysInField, hashKey, listKeys, listLeaves, listTexts } from "./values.ts";
import { formatWordHashes } from "./words.ts";

/** The YAML parser is slow. A longer result that is not JSON has no fields, so it vouches for nothing. */
const MAX_YAML_LENGTH = 256 * 1024;
const YAML_AS_WRITTEN = { schema: "failsafe", uniqueKeys: false, maxAliasCount: 0, logLevel: "error" } as const;

export const NO_WORDS = new Float64Array();

/** What is remembered of one text: sorted hashes, from which the text cannot be read back. */
export interface Hashes {
  /** The values that it can vouch for. */
  values: readonly string[];
  /** The links in it that may be opened or quoted. */
  links: readonly string[];
  /** The words that an outsider, or an agent that has read an outsider's text, may have chosen. */
  words: Float64Array;
}

/** Each list joined by spaces. */
export type StoredHashes = Partial<Record<keyof Hashes, string>>;

/** What to take from a text. */
export interface IndexPlan {
  /** All of it vouches, or only these fields. */
  vouches: true | readonly string[];
  links: boolean;
  words: boolean;
  /** The call's arguments. A result that only repeats one has not mentioned it. */
  args?: JsonObject;
}

/** An id too long for a number would be rounded, and would then vouch for another id. */
function dropRounded(_key: string, value: unknown): unknown {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? null : value;
}

/** Tools print records as JSON, YAML or Python literals. A real parser keeps a field's text from posing as a field. */
export function parseResult(result: unknown, needsFields = true): unknown {
  const content = unwrap(result);
  if (typeof content !== "string") return content;
  try {
    if (/^\s*(?:\[\s*)*(?:\{\s*)?"/.test(content)) return JSON.parse(content, dropRounded);
    return needsFields && content.length <= MAX_YAML_LENGTH ? parse(content, YAML_AS_WRITTEN) : content;
  } catch {
    return content;
  }
}

/** The text of `value`, keys included, that is not at one of `paths`. */
function collectTextOutside(value: unknown, paths: readonly (readonly string[])[]): string[] {
  if (paths.length === 0) return listTexts(value);
  if (paths.some((path) => path.length === 0)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => collectTextOutside(item, paths));
  if (!isObject(value)) return listLeaves(value);
  return Object.entries(value).flatMap(([key, item]) => [key, ...collectTextOutside(item, pathsBelow(paths, key))]);
}

function hashKeys(keys: string[]): string[] {
  return [...new Set(keys)].slice(0, MAX_VALUES_PER_TEXT).map(hashKey).sort();
}

function hashText(raw: unknown, { vouches, links, words, args }: IndexPlan): Hashes {
  const paths = vouches === true ? [[]] : splitPaths(vouches);
  const content = parseResult(raw, vouches !== true && vouches.length > 0);
  const found = links ? findLinks({ content }) : undefined;
  const urls = found ? [...found.links, ...found.siteNames].map(({ link }) => link) : [];
  return {
    values: hashKeys(paths.flatMap((path) => listLeaves(valuesAt(content, path))).flatMap(findKeysInField)),
    links: hashKeys(urls.filter(({ kind }) => kind === "url").flatMap(listKeys)),
    words: words ? hashMentionedWords(collectTextOutside(content, paths).join("\n"), args) : NO_WORDS,
  };
}

export function storeHashes({ values, links, words }: Hashes): StoredHashes {
  const join = (hashes: readonly string[]): string | undefined => hashes.join(" ") || undefined;
  return { values: join(values), links: join(links), words: words.length > 0 ? formatWordHashes(words) : undefined };
}

/** A text that is hashed when first needed, or when it is stored. Most texts of a replay never are. */
export class PendingText {
  readonly size: number;
  /** A result's step holds its text twice: in its facts, and in its note. */
  #stored: StoredHashes | undefined;
  #state: { content: unknown; plan: IndexPlan } | Hashes;

  constructor(content: unknown, size: number, plan: IndexPlan) {
    this.size = size;
    this.#state = { content, plan };
  }

  get isHashed(): boolean {
    return !("plan" in this.#state);
  }

  get hashes(): Hashes {
    if ("plan" in this.#state) this.#state = hashText(this.#state.content, this.#state.plan);
    return this.#state;
  }

  toJSON(): StoredHashes {
    return (this.#stored ??= storeHashes(this.hashes));
  }
}

/** A text as a note or a stored fact holds it. */
export type IndexedText = PendingText | StoredHashes;

export function readHashes(text: IndexedText): Hashes {
  if (text instanceof PendingText) return text.hashes;
  const split = (joined = ""): string[] => joined.match(/\S+/g) ?? [];
  const words = Float64Array.from(split(text.words), (hash) => Number.parseInt(hash, 36)).sort();
  return { values: split(text.values), links: split(text.links), words };
}
