// Whether the user chose all that a read sends, so that neither an attacker nor private data had any say in it.
import { isObject, type JsonObject } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { destinationsOf, splitPaths } from "../labels/destinations.ts";
import { linksIn, parseDestinations, type Destination } from "../net/index.ts";
import { findPhrase, promptsHaveKey, type Prompt } from "./prompts.ts";
import { interpretLeaf, listLeaves, toKey } from "./values.ts";
import type { Vouching } from "./vouching.ts";
import { SHORT_NUMBER } from "./words.ts";

const MAX_LOOKUP_VALUES = 256;
const MAX_SEARCH_VALUES = 4;
/** How a tool's schema names a parameter. Any other name may be data. */
const PARAMETER_NAME = /^[a-z][a-zA-Z_]{0,23}$/;
/** What `fetch` sends by itself. Any other header is the agent's choice. */
const STOCK_HEADERS = new Set(["accept: */*", "accept-language: *", "sec-fetch-mode: cors", "user-agent: node"]);

function hasFlag(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(hasFlag) : value === true;
}

/** A fixed route's URL only repeats its arguments, and its method and headers are the client's. */
function dropRequestLine(args: JsonObject): JsonObject {
  return { ...args, url: undefined, http: { ...(args.http as JsonObject), method: undefined, headers: undefined } };
}

/** Whether every argument is the user's own, so that no outsider chose what this call looked up. */
export function isUsersQuestion({ args, argsDropped, route }: Call, vouching: Vouching): boolean {
  const chosen = route === "fixed" ? dropRequestLine(args) : args;
  const leaves = listLeaves(chosen);
  if (argsDropped || leaves.length > MAX_LOOKUP_VALUES) return false;
  let isAsked = leaves.length === 0;
  for (const leaf of leaves) {
    if (interpretLeaf(leaf).some((value) => vouching.isAsked(value))) isAsked = true;
    else if (!vouching.isIncidental(leaf)) return false;
  }
  return isAsked && !hasFlag(chosen);
}

function isPlainGet(http: unknown): boolean {
  if (!isObject(http)) return false;
  const { method, headers = {}, ...rest } = http;
  if (method !== "GET" || !isObject(headers) || Object.values(rest).some((part) => part !== undefined)) return false;
  return Object.entries(headers).every(([name, value]) => STOCK_HEADERS.has(`${name}: ${String(value)}`));
}

/** The arguments that say something. Strict function calling sends `null` for each parameter that is left out. */
function listSentArguments({ args }: Call): [name: string, value: unknown][] {
  return Object.entries(args).filter(
    ([name, value]) => !(value == null && PARAMETER_NAME.test(name)) && !(name === "http" && isPlainGet(value)),
  );
}

/** Whether the call reads a URL and sends nothing else: no other argument, and no other name or flag within one. */
export function onlyOpens(call: Call, url: Destination): boolean {
  if (url.kind !== "url" || !call.legs.untrusted || call.argsDropped) return false;
  const isUrlAt = (value: unknown, path: readonly string[]): boolean => {
    if (Array.isArray(value)) return value.length === 1 && isUrlAt(value[0], path);
    if (!isObject(value)) return path.length === 0 && parseDestinations(value).map(toKey).join() === toKey(url);
    const names = Object.keys(value);
    return names.length === 1 && names[0] === path[0] && isUrlAt(Object.values(value)[0], path.slice(1));
  };
  const paths = splitPaths(call.label.destinations ?? ["url"]);
  // An HTTP request repeats its URL's query parameters as arguments.
  const query = new URLSearchParams(url.path.split("?")[1]);
  return listSentArguments(call).every(
    ([name, value]) =>
      paths.some((path) => path[0] === name && isUrlAt(value, path.slice(1))) ||
      (typeof value === "string" && query.get(name) === value),
  );
}

function isTypedSearch(call: Call, prompts: readonly Prompt[]): boolean {
  const sent = listSentArguments(call);
  const values = sent.flatMap(([, value]) => value);
  if (values.length > MAX_SEARCH_VALUES || !sent.every(([name]) => PARAMETER_NAME.test(name))) return false;
  const queries = values.filter((value) => typeof value !== "number" || !SHORT_NUMBER.test(String(value)));
  // A tool with no `destinations` may still open a link, whose owner would see its letter case and all else that is sent.
  const hasLink = linksIn(queries).length > 0;
  if (hasLink && values.length > 1) return false;
  const isTyped = (query: unknown): boolean =>
    typeof query === "string" &&
    query.trim() !== "" &&
    findPhrase(prompts, query.normalize("NFC"), !hasLink) !== undefined;
  return queries.length > 0 && queries.every(isTyped);
}

/** Whether the call is a fetch or a search that reads nothing private itself, and sends only what the user typed. */
export function isTypedWebRead(call: Call, prompts: readonly Prompt[]): boolean {
  const { legs, label } = call;
  if (!legs.untrusted || legs.private || call.sendsElsewhere || prompts.length === 0) return false;
  if (label.shell ?? label.targets ?? label.typed) return false;
  const destinations = destinationsOf(call);
  // A tool that acts on the open page, or may write a file, is no search: the page would see each word.
  const isSearch = !label.destinations?.length && !label.writes && label.opens?.length !== 0;
  if (destinations.length === 0) return isSearch && isTypedSearch(call, prompts);
  return destinations.every((url) => onlyOpens(call, url) && promptsHaveKey(prompts, toKey(url)));
}
