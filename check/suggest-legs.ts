import { LEGS, type Leg } from "../core/index.ts";

const MAX_NAME_LENGTH = 200;

const toSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const RUNS = toSet("exec execute run eval shell bash terminal script call invoke sql");
const SENDS = toSet(`send post reply forward publish share upload notify invite submit transfer pay refund push tweet
  export create add append update edit write set put patch insert save delete remove cancel book reserve schedule
  reschedule grant revoke merge close assign move rename deploy approve`);
const READS = toSet("read get list search find lookup look query fetch view show describe count check retrieve load");
const WEB = toSet("web webpage website url http browse browser navigate crawl scrape download internet link");
/** Things that only a company itself writes. */
const OWN = toSet("internal secret credential config setting env balance payroll salary revenue");
/** What a company publishes for anyone to read. */
const PUBLISHED = /\b(?:faq|help (?:center|centre|article)|(?<!non )public (?:doc|page|article|info))\b/;

/** The words of a name, in lower case and the singular. */
export function listWords(name: string): string[] {
  const words = name.replaceAll(/(?<=[a-z\d])(?=[A-Z])/g, " ").toLowerCase();
  return (words.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=.{2}[^s])s$/, ""));
}

/** A name with `*` would be read as a glob, and label other tools too. */
export function canBeListed(tool: string): boolean {
  return tool !== "" && tool !== "__proto__" && !tool.includes("*") && tool.length <= MAX_NAME_LENGTH;
}

/** Guesses a tool's legs from its name. A leg is left out only where the name speaks against it. */
export function suggestLegs(tool: string): Leg[] {
  const words = listWords(tool.split("__").at(-1) ?? tool);
  const has = (set: Set<string>): boolean => words.some((word) => set.has(word));
  const reads = has(READS);
  // In get_post and read_schedule the second word is a noun, unless "and" or "or" makes it a second verb.
  const verb = words.find((word) => READS.has(word) || SENDS.has(word)) ?? "";
  const joinsVerbs = words.some((word) => word === "and" || word === "or" || word === "then");
  if (has(RUNS) || (joinsVerbs && reads)) return [...LEGS];
  if (SENDS.has(verb)) return reads || has(WEB) ? [...LEGS] : ["outbound"];
  if (has(WEB)) return has(OWN) ? [...LEGS] : ["untrusted", "outbound"];
  // With no object, "search" and "fetch" may well mean the web.
  if (!reads || words.length === 1) return [...LEGS];
  if (has(OWN)) return ["private"];
  if (verb === "fetch") return [...LEGS];
  return PUBLISHED.test(words.join(" ")) && !words.includes("private") ? ["untrusted"] : ["untrusted", "private"];
}
