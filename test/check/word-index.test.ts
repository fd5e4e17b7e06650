import fc from "fast-check";
import { expect, test } from "vitest";
import { PHRASE_WORDS, PRIVATE, UNTRUSTED, WordIndex, splitWords } from "../../check/triage/word-index.ts";

const PIECES = [
  "Dana",
  "x9",
  "4417",
  "é",
  "e\u0301",
  "Σ",
  "İ",
  "東京",
  "𠀀",
  "𝐀",
  "😀",
  "%41",
  "\\n",
  "\\u00e9",
  " ",
  "-",
  "@",
];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 40 }).map((pieces) => pieces.join(""));

test("every short phrase of a text is found, in any script, under the source that showed it first", () => {
  const property = fc.property(texts, (text) => {
    const index = new WordIndex();
    index.add(text, PRIVATE);
    index.add(text, UNTRUSTED);
    const words = splitWords(text);
    for (let start = 0; start < words.length; start++) {
      for (let length = 1; length <= PHRASE_WORDS; length++) {
        expect(index.findSource(words.slice(start, start + length))).toBe(PRIVATE);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("words in another order are another phrase", () => {
  const index = new WordIndex();
  index.add("the merger closes soon", PRIVATE);
  expect(index.findSource(["merger", "closes"])).toBe(PRIVATE);
  expect(index.findSource(["closes", "merger"])).toBeUndefined();
});
