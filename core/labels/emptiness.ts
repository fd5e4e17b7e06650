import { holds } from "../conditions/condition.ts";
import type { ResultEvent } from "../events.ts";
import { isObject, type JsonObject } from "../json.ts";
import type { Call } from "./call.ts";

type Outcome = Pick<ResultEvent, "content" | "error" | "status">;

const BLANK = /^\s*(?:(?:null|\[\s*\]|\{\s*\})\s*)?$/;
const TEXT_TYPES = new Set<unknown>(["text", "input_text", "output_text"]);
const PART_KEYS = new Set(["type", "text", "cache_control"]);

function isTextPart(part: unknown): part is { text: string } {
  return (
    isObject(part) &&
    TEXT_TYPES.has(part.type) &&
    typeof part.text === "string" &&
    Object.keys(part).every((key) => PART_KEYS.has(key))
  );
}

function isBlank(content: unknown): boolean {
  if (typeof content === "string") return BLANK.test(content);
  if (Array.isArray(content)) return content.length === 0;
  return content === null || (isObject(content) && Object.keys(content).length === 0);
}

/** Takes off the wrapping that providers and MCP put round text, but only when the text is all there is. */
export function unwrap(content: unknown): unknown {
  if (isObject(content) && Array.isArray(content.content)) {
    const { content: parts, isError, ...rest } = content;
    return !isError && Object.values(rest).every(isBlank) ? unwrapParts(parts) : content;
  }
  return Array.isArray(content) ? unwrapParts(content) : content;
}

function unwrapParts(parts: unknown[]): unknown {
  return parts.length > 0 && parts.every(isTextPart) ? parts.map((part) => part.text).join("\n") : parts;
}

/** Whether a result is empty whatever its tool's label says. */
export function isPlainlyEmpty({ content, error, status }: Outcome): boolean {
  if (status === 204 || status === 404) return true;
  return !error && (status ?? 200) < 300 && isBlank(unwrap(content));
}

export function isEmpty(result: Outcome, call: Call, vars: JsonObject): boolean {
  if (isPlainlyEmpty(result)) return true;
  if (!call.label.empty || result.content === undefined) return false;
  const args = call.digest === undefined ? call.args : undefined;
  try {
    const content = unwrap(result.content);
    // Text parts beside an image or another kind of part are not the whole result.
    if (Array.isArray(content) && content.some(isTextPart)) return false;
    const trimmed = typeof content === "string" ? content.trim() : content;
    const matches = (value: unknown): boolean =>
      holds(call.label.empty as string, { result: value, status: result.status ?? null, args, vars });
    return matches(content) || (trimmed !== content && matches(trimmed));
  } catch {
    return false;
  }
}
