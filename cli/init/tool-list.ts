import { readFileSync, statSync } from "node:fs";
import { isObject, type JsonObject } from "../../core/index.ts";
import { DEEPEST_ARGUMENT, addArgument, type Tool, type Tools } from "./survey.ts";

const LARGEST_LIST = 16 * 1024 * 1024;
const DEEPEST_SCHEMA = 12;
const TRANSCRIPT_KEYS = ["messages", "input", "contents", "output", "steps", "type"];
const LISTED_KEYS = ["inputSchema", "input_schema", "description"];

function listIn(value: unknown): unknown {
  if (!isObject(value)) return value;
  // A request to a model has `tools` too, beside the conversation.
  if (TRANSCRIPT_KEYS.some((key) => key in value)) return undefined;
  return isObject(value.result) ? value.result.tools : value.tools;
}

function isListed(item: unknown): item is JsonObject & { name: string } {
  return isObject(item) && typeof item.name === "string" && LISTED_KEYS.some((key) => key in item);
}

function noteSchema(tool: Tool, schema: unknown, path: string[], depth: number): void {
  if (!isObject(schema) || depth > DEEPEST_SCHEMA) return;
  const inner = [schema.items, schema.anyOf, schema.oneOf, schema.allOf].flat().filter(isObject);
  for (const part of inner) noteSchema(tool, part, path, depth + 1);
  if (isObject(schema.properties) && path.length < DEEPEST_ARGUMENT) {
    for (const [key, part] of Object.entries(schema.properties)) noteSchema(tool, part, [...path, key], depth + 1);
  } else if (inner.length === 0) addArgument(tool, path, schema.format === "uri" || schema.format === "email");
}

function jsonAt(path: string): unknown {
  try {
    return statSync(path).size > LARGEST_LIST ? undefined : JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch {
    return undefined;
  }
}

/** If the file is the answer to an MCP `tools/list`, adds its tools to `tools` and gives true. */
export function surveyToolList(path: string, server: string | undefined, tools: Tools): boolean {
  const list = listIn(jsonAt(path));
  if (!Array.isArray(list) || list.length === 0 || !list.every(isListed)) return false;
  for (const { name, annotations, inputSchema, input_schema, arguments: names } of list) {
    const hints = isObject(annotations) ? annotations : {};
    // A server's hints are its own claims, so they can add a leg and never take one away.
    const tool: Tool = {
      args: new Map(),
      empties: new Set(),
      openWorld: hints.openWorldHint === true,
      changes: hints.readOnlyHint === false || (hints.destructiveHint === true && hints.readOnlyHint !== true),
    };
    noteSchema(tool, inputSchema ?? input_schema, [], 0);
    for (const key of Array.isArray(names) ? names : []) if (typeof key === "string") addArgument(tool, [key], false);
    tools.set(server === undefined ? name : `mcp__${server}__${name}`, tool);
  }
  return true;
}
