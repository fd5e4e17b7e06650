import { listWords } from "../../check/suggest-legs.ts";
import { isObject, type JsonObject } from "../../core/index.ts";
import { sizeOf, parseJson } from "../../core/json.ts";
import { unwrap } from "../../core/labels/emptiness.ts";

const MAX_EMPTY_LENGTH = 100;

const NEGATIONS = new Set(listWords("no not none nothing empty zero 0"));

/** A result is copied into the policy file only if it is made of these words and those of its tool's name. */
const STOCK_WORDS = new Set([
  ...NEGATIONS,
  ...listWords(`a an the any such that this your for with in to is are was were be could does do did there error sorry
    found find exist exists available returned match matches matched matching search query criteria given requested
    result record row item entry entries data hit document doc file page message email event user customer order
    ticket contact account count total next cursor has more ok success status true false null id detail 404`),
]);

/** "No." on its own is an answer. */
function saysNo(text: string): boolean {
  const words = listWords(text);
  return words.some((word) => NEGATIONS.has(word)) && words.join(" ") !== "no";
}

function holdsNothing(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { error, message, detail, found } = value;
  if (found === false || [error, message, detail].some((text) => typeof text === "string" && saysNo(text))) return true;
  const values = Object.values(value);
  const isList = (item: unknown): boolean => Array.isArray(item) && item.length === 0;
  return values.some(isList) && values.every((item) => isList(item) || !item || item === true);
}

/** Cuts a text where it repeats one of the call's arguments, as in "No order A-17", and gives that argument's name. */
function splitAtArgument(text: string, args: JsonObject): [parts: string[], name?: string] {
  for (const [name, value] of Object.entries(args)) {
    if (/^[a-z_]\w{0,39}$/i.test(name) && typeof value === "string" && value.length > 2 && text.includes(value))
      return [text.split(value), name];
  }
  return [[text]];
}

/** A condition that matches exactly this result, if all that it says is that nothing was found. */
export function emptyCondition(content: unknown, tool: string, args: JsonObject = {}): string | undefined {
  const unwrapped = unwrap(content);
  if (unwrapped === undefined || sizeOf(unwrapped) > MAX_EMPTY_LENGTH) return undefined;
  const isText = typeof unwrapped === "string";
  const [parts, name] = isText ? splitAtArgument(unwrapped.trim(), args) : [[JSON.stringify(unwrapped)]];
  const text = parts.join(" ");
  const own = listWords(tool);
  if (/[^ -~\n]/.test(text) || !listWords(text).every((word) => STOCK_WORDS.has(word) || own.includes(word)))
    return undefined;
  const value = parseJson(text);
  if (!(value === undefined ? saysNo(text) : holdsNothing(value))) return undefined;
  return `result == ${isText ? parts.map((part) => JSON.stringify(part)).join(` + args.${name} + `) : text}`;
}
