import type { JsonObject } from "../json.ts";
import type { Ledger, Prompt } from "./ledger.ts";
import { keysInProse, leavesOf } from "./values.ts";

const MOST_OCCURRENCES_TRIED = 64;
/** What may stand either side of a value, so that it is not part of a longer word, number or address. */
const STARTS = /(?:^|[\s([{<"`‘“«,;=：、。]|[^\d]:|(?:^|[^\p{L}\p{N}])['*#$€£])$/u;
const ENDS = /^(?:$|[\s)\]}>"`”»;、。]|[.,:!?'’*]+(?:$|[\s)\]}"”])|['’]s\b|,\D)/u;
const QUOTES = "'\"`‘“«";

const keysOfPrompt = new WeakMap<Prompt, Set<string>>();

/** Whether the user or the harness gave this address, link or id. */
export function gaveKey({ prompts }: Ledger, vars: JsonObject, key: string): boolean {
  const inPrompt = (prompt: Prompt): boolean => {
    let keys = keysOfPrompt.get(prompt);
    if (!keys) keysOfPrompt.set(prompt, (keys = new Set(keysInProse(prompt.text))));
    return keys.has(key);
  };
  return prompts.some(inPrompt) || leavesOf(vars).some((leaf) => keysInProse(leaf).includes(key));
}

/** `set`: a variable, or in quotes. `mentioned`: in running text, where a common word or number may be by chance. */
export type Typed = "set" | "mentioned" | undefined;

function typedIn(text: string, phrase: string): Typed {
  let typed: Typed;
  let at = -1;
  for (let tried = 0; tried < MOST_OCCURRENCES_TRIED && (at = text.indexOf(phrase, at + 1)) >= 0; tried++) {
    const end = at + phrase.length;
    if (!STARTS.test(text.slice(Math.max(0, at - 3), at)) || !ENDS.test(text.slice(end, end + 8))) continue;
    if (at > 0 && QUOTES.includes(text.charAt(at - 1)) && /^['"`’”»]/.test(text.charAt(end))) return "set";
    typed = "mentioned";
  }
  return typed;
}

/** Whether the user or the harness gave these very words. */
export function gavePhrase({ prompts }: Ledger, vars: JsonObject, phrase: string, inAnyCase: boolean): Typed {
  const fold = inAnyCase ? (text: string): string => text.toLowerCase() : (text: string): string => text;
  let typed: Typed;
  for (const { text } of prompts) {
    const found = typedIn(fold(text), fold(phrase));
    if (found === "set") return found;
    typed ??= found;
  }
  return leavesOf(vars).includes(phrase) ? "set" : typed;
}
