import { isObject, type JsonObject } from "../../core/index.ts";

const NOTHING: JsonObject = Object.freeze({});
const NONE: readonly unknown[] = Object.freeze([]);

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : NOTHING);
export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : NONE);
export const stringOf = (value: unknown): string | undefined => (typeof value === "string" && value) || undefined;

/** An id, which some producers write as a number. */
export function idOf(value: unknown): string | undefined {
  return typeof value === "number" ? String(value) : stringOf(value);
}

/** Undefined if the text is not JSON. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The object or list that a string holds as JSON. Any other value is given back. */
export function decoded(value: unknown): unknown {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? (parsed(value) ?? value) : value;
}

/** A call's arguments. Free text, and JSON that does not parse, become `input`. */
export function argsOf(value: unknown): JsonObject {
  const args = decoded(value);
  if (isObject(args)) return args;
  return args == null || args === "" ? {} : { input: args };
}

export function without(record: JsonObject, keys: ReadonlySet<string>): JsonObject {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.has(key)));
}

export function mcpName(server: unknown, tool: unknown): unknown {
  return stringOf(server) && stringOf(tool) ? `mcp__${server as string}__${tool as string}` : tool;
}

const CALL_TYPE = /(?:tool|function)[-_.]?(?:use|call|invocation|request)s?$/i;
/** These are also everyday words, so they count only beside arguments or a call id. */
const WEAK_CALL_TYPE = /^(?:tool|call)$|_call$/i;
const CALL_KEYS = [
  "tool_calls",
  "toolCalls",
  "tool_call",
  "toolCall",
  "tool_use",
  "toolUse",
  "function_call",
  "functionCall",
];
const HOLDERS = ["message", "messages", "payload", "item", "content", "parts", "choices", "delta"];

/** Whether a record that no reader understood may hold a call. */
export function looksLikeCall(value: unknown, depth = 4): boolean {
  if (depth === 0) return false;
  if (Array.isArray(value)) return value.some((item) => looksLikeCall(item, depth - 1));
  if (!isObject(value)) return false;
  const type = stringOf(value.type) ?? "";
  if (CALL_TYPE.test(type)) return true;
  const isNamed = (value.tool ?? value.tool_name ?? value.toolName) != null || WEAK_CALL_TYPE.test(type);
  if (isNamed && (value.args ?? value.arguments ?? value.input ?? value.tool_input ?? value.call_id) != null)
    return true;
  if (CALL_KEYS.some((key) => isObject(value[key]) || listOf(value[key]).length > 0)) return true;
  return HOLDERS.some((key) => looksLikeCall(value[key], depth - 1));
}

/** The list under a key, which is added if there is none. */
export function listIn<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  const list = lists.get(key) ?? [];
  if (list.length === 0) lists.set(key, list);
  return list;
}

/** Drops the older half at once, so that the cost per item stays flat. */
export function forgetOldest(items: Map<unknown, unknown> | Set<unknown>): void {
  const kept = items.size / 2;
  for (const key of items.keys()) if (items.delete(key) && items.size <= kept) return;
}
