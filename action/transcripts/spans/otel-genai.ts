import { decoded, listOf, objectOf } from "../values.ts";
import { firstOf, unflatten, type Convention } from "./convention.ts";
import type { Span } from "./span.ts";

const OPERATION = "gen_ai.operation.name";

function isToolSpan(span: Span): boolean {
  const { attributes, name } = span;
  if (attributes.get(OPERATION) === "execute_tool" || attributes.get("traceloop.span.kind") === "tool") return true;
  if (attributes.has("ai.toolCall.name")) return true;
  return (
    !attributes.has(OPERATION) && (attributes.has("gen_ai.tool.name") || name?.startsWith("execute_tool ") === true)
  );
}

function messagesIn(span: Span, key: string, flattened: string): readonly unknown[] {
  const messages = listOf(decoded(span.attributes.get(key)));
  return messages.length > 0 ? messages : unflatten(span, flattened);
}

/** OpenTelemetry's GenAI conventions, with the names that ADK, Pydantic AI, OpenLLMetry and the AI SDK add. */
export const otelGenai: Convention = {
  toolRun(span) {
    if (!isToolSpan(span)) return undefined;
    const named = firstOf(span, "gen_ai.tool.name", "ai.toolCall.name", "traceloop.entity.name", "tool.name");
    const tool = named ?? /^execute_tool (.+)/.exec(span.name ?? "")?.[1];
    // ADK adds a span that sums up parallel calls.
    if (typeof tool === "string" && tool.startsWith("(merged")) return undefined;
    return {
      id: firstOf(span, "gen_ai.tool.call.id", "ai.toolCall.id"),
      tool,
      args: firstOf(
        span,
        "gen_ai.tool.call.arguments",
        "gcp.vertex.agent.tool_call_args",
        "gen_ai.tool.args",
        "gen_ai.tool.input",
        "tool_arguments",
        "ai.toolCall.args",
        "ai.toolCall.input",
        "traceloop.entity.input",
        "input.value",
      ),
      content:
        firstOf(
          span,
          "gen_ai.tool.call.result",
          "gen_ai.output",
          "gen_ai.tool.output",
          "tool_response",
          "ai.toolCall.result",
          "ai.toolCall.output",
          "traceloop.entity.output",
          "output.value",
        ) ?? adkResponse(span),
    };
  },

  messages(span) {
    const system = decoded(span.attributes.get("gen_ai.system_instructions"));
    const request = objectOf(decoded(span.attributes.get("gcp.vertex.agent.llm_request")));
    const input = messagesIn(span, "gen_ai.input.messages", "gen_ai.prompt.");
    return {
      input: [
        ...(system ? [{ role: "system", content: system }] : []),
        ...(input.length > 0 ? input : listOf(request.contents ?? decoded(span.attributes.get("ai.prompt.messages")))),
      ],
      output: messagesIn(span, "gen_ai.output.messages", "gen_ai.completion."),
    };
  },
};

/** ADK writes `{}` when it is told not to record content, so that does not show an empty result. */
function adkResponse(span: Span): unknown {
  const response = span.attributes.get("gcp.vertex.agent.tool_response");
  return response === "{}" ? undefined : decoded(response);
}
