import type { JsonObject } from "../json.ts";
import { listLeaves } from "./values.ts";
import { SHORT_NUMBER, hashWord, hashWords, splitWords } from "./words.ts";

/** The group holds the part before the first dot. Searching from the dot is much quicker than from every word. */
const DOTTED_NAME = /\.(?<=([\w@+-]+)\.)[\w@+-]+(?:\.[\w@+-]+)*/g;

function findDottedNames(text: string): Set<string> {
  return new Set(Array.from(text.matchAll(DOTTED_NAME), ([rest, first]) => first + rest));
}

/** The sorted hashes of the words that a text mentions. A result that only repeats its call's `args` has not. */
export function hashMentionedWords(text: string, args?: JsonObject): Float64Array {
  const asked = args ? listLeaves(args).join("\n").toLowerCase() : "";
  // A small number among the arguments is more often a count than the id of the record that was asked for.
  const askedWords = new Set(splitWords(asked).filter((word) => !SHORT_NUMBER.test(word)));
  // Text that was not parsed may spell a line break as \n, which would glue an "n" to the next word.
  const unescaped = text.includes("\\") ? text.replaceAll(/\\[nrt]/g, " ") : text;
  const { hashes, leftOut: echoes } = hashWords(unescaped === text ? text : `${text} ${unescaped}`, askedWords);
  if (echoes.size > 0) {
    // Another host or address is no echo, though it shares "www" or "com" with the one that was asked for.
    const askedNames = findDottedNames(asked);
    const otherNames = [...findDottedNames(text.toLowerCase())].filter((name) => !askedNames.has(name));
    for (const word of splitWords(otherNames.join(" "))) if (echoes.delete(word)) hashes.push(hashWord(word));
  }
  const sorted = new Float64Array(hashes).sort();
  let distinct = 0;
  for (const hash of sorted) if (distinct === 0 || hash !== sorted[distinct - 1]) sorted[distinct++] = hash;
  return distinct === sorted.length ? sorted : sorted.slice(0, distinct);
}
