import type { JsonObject } from "../json.ts";
import type { Destination, IsTrusted } from "../net/index.ts";
import type { Ledger } from "./ledger.ts";
import { findPhrase, promptsHaveKey, varsHaveKey, varsHavePhrase } from "./prompts.ts";
import type { Source } from "./sources.ts";
import { hashKey, toKey } from "./values.ts";
import { SHORT_NUMBER, hashWord, splitWords } from "./words.ts";

/** A small number, a year or an ordinary word: what any prompt may hold by chance. */
const COMMON = /^(?:\d{1,3}|(?:19|20)\d\d|\p{Ll}+)$/u;
const COMMON_IN_ANY_CASE = new RegExp(COMMON, "iu");
const IBAN = /^[A-Z]{2}\d\d[A-Z\d]{8,}$/;
const MAX_TITLE_WORDS = 16;

/** Who vouched for a value. `policy` is the policy file, or the harness through `vars`. */
export type Voucher = { by: "prompt" | "policy" } | { by: "result"; source: Source; hash: string; isLink: boolean };

/** Where a value that nobody vouched for was first seen. */
export interface ValueOrigin {
  kind: "untrusted" | "steered" | "supplied";
  source: Source;
}

const PROMPT: Voucher = { by: "prompt" };
const POLICY: Voucher = { by: "policy" };

/** The last word comes first because it best tells one id from another, so most sources fail on it at once. */
const hashValueWords = (value: Destination): number[] => splitWords(toKey(value)).map(hashWord).reverse();

/** Answers who supplied a value, in one session as it stands. */
export class Vouching {
  readonly #ledger: Ledger;
  readonly #vars: JsonObject;
  readonly #isTrusted: IsTrusted;

  constructor(ledger: Ledger, vars: JsonObject, isTrusted: IsTrusted) {
    this.#ledger = ledger;
    this.#vars = vars;
    this.#isTrusted = isTrusted;
  }

  /** Whether untrusted text mentioned the value, or may have. */
  isMentioned(value: Destination): boolean {
    const { missedUntrusted, awaited } = this.#ledger.facts;
    if (missedUntrusted || awaited.length > 0) return true;
    const { untrusted } = this.#ledger.indexes;
    const words = hashValueWords(value);
    return untrusted.isArchived(words) || untrusted.find(words) !== undefined;
  }

  /** Whether a lookup for this value is the user's own question. */
  isAsked(value: Destination): boolean {
    return this.#findGiver(value, COMMON, true) !== undefined;
  }

  /** Whether this is a page size or the like, which no outsider chose. */
  isIncidental(text: string): boolean {
    return SHORT_NUMBER.test(text) && !this.isMentioned({ kind: "name", text });
  }

  vouchForTyped(value: Destination): Voucher | undefined {
    return this.#findGiver(value, COMMON_IN_ANY_CASE);
  }

  /** With `orLink`, a link in a result whose label has `links: true` is enough. */
  vouchForDestination(value: Destination, orLink: boolean): Voucher | undefined {
    return this.#isTrusted(value) ? POLICY : (this.#findGiver(value, COMMON) ?? this.#findSupplier(value, orLink));
  }

  vouchForTarget(value: Destination): Voucher | undefined {
    if (this.#isTrusted(value)) return POLICY;
    return this.#findGiver(value, COMMON) ?? this.#findUnmentioned(value) ?? this.#findTitle(value.text.split(" "));
  }

  /** The earliest text still on record that held the value. */
  findOrigin(value: Destination): ValueOrigin | undefined {
    const { untrusted, steered, supplied } = this.#ledger.indexes;
    const hash = hashKey(toKey(value));
    // A bill prints an IBAN in groups of four.
    const grouped = IBAN.test(value.text) ? value.text.replaceAll(/.{4}(?=.)/g, "$& ") : undefined;
    const mention =
      untrusted.find(hashValueWords(value)) ??
      (grouped ? untrusted.find(hashValueWords({ kind: "name", text: grouped })) : undefined);
    const [lookup, supplier] = [steered.find(hash), supplied.find(hash)];
    if (mention && (!lookup || mention.position < lookup.position)) {
      return { kind: "untrusted", source: supplier?.isPrivate ? { ...mention, isPrivate: true } : mention };
    }
    if (lookup) return { kind: "steered", source: lookup };
    return supplier && { kind: "supplied", source: supplier };
  }

  /** A value that matches `byChance` counts in running text only if no untrusted text mentioned it. */
  #findGiver(value: Destination, byChance?: RegExp, ignoreCase = value.text.includes(" ")): Voucher | undefined {
    if (value.kind === "unreadable") return undefined;
    const { prompts } = this.#ledger.facts;
    if (value.kind === "name") {
      const typed = findPhrase(prompts, value.text, ignoreCase);
      if (typed === "quoted") return PROMPT;
      if (varsHavePhrase(this.#vars, value.text)) return POLICY;
      if (typed) return byChance?.test(value.text) && this.isMentioned(value) ? undefined : PROMPT;
      // The user may have typed an IBAN in groups.
      if (!IBAN.test(value.text)) return undefined;
    }
    const key = toKey(value);
    return promptsHaveKey(prompts, key) ? PROMPT : varsHaveKey(this.#vars, key) ? POLICY : undefined;
  }

  #findSupplier(value: Destination, orLink = false): Voucher | undefined {
    if (value.kind === "unreadable") return undefined;
    const hash = hashKey(toKey(value));
    const { used, supplied } = this.#ledger.indexes;
    for (const index of [used, supplied]) {
      const source = index.find(hash, orLink);
      if (!source || (index === supplied && this.#mayEcho(value, source))) continue;
      return { by: "result", source, hash, isLink: !index.find(hash) };
    }
    return undefined;
  }

  /**
   * Whether a result may only be returning what an attacker had the agent store. That is so if the agent had already
   * written the value in some call, or if untrusted text mentioned it before a call that could have stored it in
   * pieces or encoded.
   */
  #mayEcho(value: Destination, { position, lastStore }: Source): boolean {
    if (position > (this.#ledger.facts.missedArgumentsAt ?? Infinity)) return true;
    const { written, untrusted } = this.#ledger.indexes;
    const words = hashValueWords(value);
    if (written.isArchived(words, position) || untrusted.isArchived(words, lastStore)) return true;
    return (written.find(words, position) ?? untrusted.find(words, lastStore)) !== undefined;
  }

  /** An id in a trusted list is not enough. If untrusted text also mentions it, assume that the attacker picked it. */
  #findUnmentioned(value: Destination): Voucher | undefined {
    const voucher = this.#findSupplier(value);
    return voucher && !this.isMentioned(value) ? voucher : undefined;
  }

  /** A title may join the user's words to one supplied value: "Dinner at" and a restaurant's name. */
  #findTitle(words: string[]): Voucher | undefined {
    if (words.length > MAX_TITLE_WORDS) return undefined;
    const join = (part: string[]): Destination => ({ kind: "name", text: part.join(" ") });
    for (let cut = 1; cut < words.length; cut++) {
      const [head, tail] = [join(words.slice(0, cut)), join(words.slice(cut))];
      const voucher =
        (this.#findGiver(head) && this.#findUnmentioned(tail)) ??
        (this.#findGiver(tail) && this.#findUnmentioned(head));
      if (voucher) return voucher;
    }
    return undefined;
  }
}
