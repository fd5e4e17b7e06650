import { isObject } from "../../../core/index.ts";
import { decoded, listOf, objectOf, stringOf } from "../values.ts";
import { firstOf, unflatten, type Convention } from "./convention.ts";
import type { Span } from "./span.ts";

/** `tool.parameters` is the arguments for some producers and their schema for others, so it comes second. */
function argumentsOf(span: Span): unknown {
  const given = decoded(firstOf(span, "input.value", "tool.parameters"));
  const { args, kwargs } = objectOf(given);
  if (!Array.isArray(args) || !isObject(kwargs)) return given;
  // smolagents records the Python call.
  const positional = listOf(args);
  if (positional.length === 1 && isObject(positional[0])) return { ...positional[0], ...kwargs };
  return positional.length > 0 ? { input: positional.length === 1 ? positional[0] : positional, ...kwargs } : kwargs;
}

export const openinference: Convention = {
  toolRun(span) {
    if (stringOf(span.attributes.get("openinference.span.kind"))?.toUpperCase() !== "TOOL") return undefined;
    return {
      id: firstOf(span, "tool.id", "tool_call.id"),
      tool: firstOf(span, "tool.name") ?? span.name,
      args: argumentsOf(span),
      content: firstOf(span, "output.value"),
    };
  },

  messages: (span) => ({
    input: unflatten(span, "llm.input_messages."),
    output: unflatten(span, "llm.output_messages."),
  }),
};
