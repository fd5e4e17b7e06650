import { readFileSync, statSync } from "node:fs";
import { isObject, type JsonObject } from "../../core/index.ts";
import { MAX_ARGUMENT_DEPTH, addArgument, type Tool, type Tools } from "./survey.ts";

const MAX_LIST_SIZE = 16 * 1024 * 1024;
const MAX_SCHEMA_DEPTH = 12;
const TRANSCRIPT_KEYS = ["messages", "input", "contents", "output", "steps", "type"];
const DEFINITION_KEYS = ["inputSchema", "input_schema", "description"];

/** A tool as an MCP server or a request to a model defines it. */
export interface ToolDefinition {
  name: string;
  inputSchema?: unknown;
  input_schema?: unknown;
  outputSchema?: unknown;
  annotations?: unknown;
  /** The names of its arguments, where there is no schema. */
  arguments?: unknown;
}

function listIn(value: unknown): unknown {
  if (!isObject(value)) return value;
  // A request to a model has `tools` too, beside the conversation.
  if (TRANSCRIPT_KEYS.some((key) => key in value)) return undefined;
  return isObject(value.result) ? value.result.tools : value.tools;
}

function isDefinition(item: unknown): item is ToolDefinition {
  return isObject(item) && typeof item.name === "string" && DEFINITION_KEYS.some((key) => key in item);
}

/** Each field that a JSON Schema describes, with its own schema. */
function* walkFields(schema: unknown, path: string[] = [], depth = 0): Generator<[path: string[], schema: JsonObject]> {
  if (!isObject(schema) || depth > MAX_SCHEMA_DEPTH) return;
  const inner = [schema.items, schema.anyOf, schema.oneOf, schema.allOf].flat().filter(isObject);
  for (const part of inner) yield* walkFields(part, path, depth + 1);
  if (isObject(schema.properties) && path.length < MAX_ARGUMENT_DEPTH) {
    for (const [key, part] of Object.entries(schema.properties)) yield* walkFields(part, [...path, key], depth + 1);
  } else if (inner.length === 0) yield [path, schema];
}

export function surveyDefinition(definition: ToolDefinition): Tool {
  const { annotations, inputSchema, input_schema, outputSchema, arguments: names } = definition;
  const hints = isObject(annotations) ? annotations : {};
  // A server's hints are its own claims, so they can add a leg and never take one away.
  const tool: Tool = {
    args: new Map(),
    empties: new Set(),
    resultFields: new Map(),
    openWorld: hints.openWorldHint === true,
    changes: hints.readOnlyHint === false || (hints.destructiveHint === true && hints.readOnlyHint !== true),
  };
  for (const [path, { format }] of walkFields(inputSchema ?? input_schema))
    addArgument(tool, path, format === "uri" || format === "email");
  for (const key of Array.isArray(names) ? names : []) if (typeof key === "string") addArgument(tool, [key], false);
  for (const [path, { format }] of walkFields(outputSchema)) {
    const name = path.join(".");
    if (/^[a-z_.]+$/i.test(name)) tool.resultFields.set(name, format === "email" || /email$/i.test(name));
  }
  return tool;
}

function readJson(path: string): unknown {
  try {
    return statSync(path).size > MAX_LIST_SIZE ? undefined : JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch {
    return undefined;
  }
}

/** If the file is the answer to an MCP `tools/list`, adds its tools to `tools` and gives true. */
export function surveyToolList(path: string, server: string | undefined, tools: Tools): boolean {
  const list = listIn(readJson(path));
  if (!Array.isArray(list) || list.length === 0 || !list.every(isDefinition)) return false;
  for (const definition of list) {
    tools.set(
      server === undefined ? definition.name : `mcp__${server}__${definition.name}`,
      surveyDefinition(definition),
    );
  }
  return true;
}
