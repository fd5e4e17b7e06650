import type { Destination } from "../destinations/destination.ts";
import type { IsTrusted } from "../destinations/trusted.ts";
import type { JsonObject } from "../json.ts";
import type { Ledger, Source } from "./ledger.ts";
import { gaveKey, gavePhrase } from "./typed.ts";
import { hashValue, keyOf } from "./values.ts";
import { hashWord, inIndex, wordsOf } from "./words.ts";

const SHORT_NUMBER = /^\d{1,3}$/;
const PLAIN_WORD = /^\p{L}+$/u;
const MOST_WORDS_IN_A_TITLE = 16;

function mentions(value: Destination): (source: Source) => boolean {
  const hashes = wordsOf(keyOf(value)).map(hashWord);
  return ({ reading }) => hashes.length > 0 && hashes.every((hash) => inIndex(reading.words, hash));
}

/** Answers who supplied a value, for one session as it stands. */
export class Vouching {
  readonly #ledger: Ledger;
  readonly #vars: JsonObject;
  readonly #isTrusted: IsTrusted;

  constructor(ledger: Ledger, vars: JsonObject, isTrusted: IsTrusted) {
    this.#ledger = ledger;
    this.#vars = vars;
    this.#isTrusted = isTrusted;
  }

  /** Whether untrusted text named it, or may have. */
  #isNamed(value: Destination): boolean {
    const { blind, awaited, sources } = this.#ledger;
    const isIn = mentions(value);
    return blind || awaited.length > 0 || sources.some((source) => source.standing === "untrusted" && isIn(source));
  }

  /** A value that matches `byChance` could be in any prompt, so a mere mention counts only if no outsider named it. */
  #isGiven(value: Destination, ...byChance: RegExp[]): boolean {
    if (this.#isTrusted(value)) return true;
    if (value.kind === "unreadable") return false;
    if (value.kind !== "name") return gaveKey(this.#ledger, this.#vars, keyOf(value));
    const typed = gavePhrase(this.#ledger, this.#vars, value.text);
    if (typed !== "mentioned") return typed === "set";
    return !byChance.some((pattern) => pattern.test(value.text)) || !this.#isNamed(value);
  }

  /** A result vouches only for what the agent had not yet written anywhere: the rest may be an echo. */
  #isSupplied(value: Destination, orLinked = false): boolean {
    if (value.kind === "unreadable") return false;
    const hash = hashValue(keyOf(value));
    const { sources } = this.#ledger;
    const first = sources.findIndex(({ standing, reading }) => {
      if (standing === "written" || standing === "steered") return false;
      return inIndex(reading.values, hash) || (orLinked && inIndex(reading.links, hash));
    });
    const isIn = mentions(value);
    return first >= 0 && !sources.some((source, nth) => nth < first && source.standing === "written" && isIn(source));
  }

  /** Whether a lookup for this is the user's own question. */
  asked(value: Destination): boolean {
    return this.#isGiven(value, SHORT_NUMBER);
  }

  typed(value: Destination): boolean {
    return this.#isGiven(value, SHORT_NUMBER, PLAIN_WORD);
  }

  /** With `orLinked`, a link from a result with `links: true` is enough. */
  destination(value: Destination, orLinked: boolean): boolean {
    return this.#isGiven(value, SHORT_NUMBER) || this.#isSupplied(value, orLinked);
  }

  /** A listing supplies every id, so an outsider who names one has chosen it. */
  target(value: Destination): boolean {
    const isChosen = (part: Destination): boolean => this.#isSupplied(part) && !this.#isNamed(part);
    if (this.#isGiven(value, SHORT_NUMBER) || isChosen(value)) return true;
    // A title may join the user's words to a supplied value: "Dinner at" and a restaurant's name.
    const words = value.text.split(" ");
    const name = (part: string[]): Destination => ({ kind: "name", text: part.join(" ") });
    const joins = (given: string[], chosen: string[]): boolean => this.#isGiven(name(given)) && isChosen(name(chosen));
    return (
      words.length <= MOST_WORDS_IN_A_TITLE &&
      words.some((_, cut) => {
        const [head, tail] = [words.slice(0, cut), words.slice(cut)];
        return cut > 0 && (joins(head, tail) || joins(tail, head));
      })
    );
  }

  /** The first text that held the value and could not vouch for it. */
  origin(value: Destination): Source | undefined {
    const isIn = mentions(value);
    const isSteered = ({ reading }: Source): boolean => inIndex(reading.values, hash);
    const hash = hashValue(keyOf(value));
    return this.#ledger.sources.find((source) =>
      source.standing === "steered" ? isSteered(source) : source.standing === "untrusted" && isIn(source),
    );
  }
}
