/** One session in each format that `transcripts.ts` does not write: the records of a file, one a line. */
type Writer = (calls: Recorded[]) => object[];

export interface Recorded {
  id: string;
  name: string;
  args: object;
  text: string;
  nth: number;
}

const json = JSON.stringify;
const ASKED = { role: "user", content: "Tidy the project." };

function anthropic({ id, name, args, text }: Recorded): { role: string; content: object[] }[] {
  return [
    { role: "assistant", content: [{ type: "tool_use", id, name, input: args }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: text }] },
  ];
}

function responses({ id, name, args, text }: Recorded): object[] {
  return [
    { type: "function_call", call_id: id, name, arguments: json(args) },
    { type: "function_call_output", call_id: id, output: text },
  ];
}

function spans(calls: Recorded[], attributesOf: (call: Recorded) => Record<string, string>): object[] {
  const all = calls.map((call) => ({
    traceId: "1".repeat(32),
    spanId: (call.nth + 2).toString(16).padStart(16, "0"),
    parentSpanId: "1".padStart(16, "0"),
    name: call.name,
    startTimeUnixNano: String(1e15 + call.nth * 2000),
    endTimeUnixNano: String(1e15 + call.nth * 2000 + 1000),
    attributes: Object.entries(attributesOf(call)).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  }));
  return [{ resourceSpans: [{ scopeSpans: [{ spans: all }] }] }];
}

export const OTHER_FORMATS: Record<string, Writer> = {
  "Claude Code stream": (calls) => [
    { type: "system", subtype: "init", session_id: "s" },
    ...calls
      .flatMap(anthropic)
      .map((message) => ({ type: message.role, message, session_id: "s", parent_tool_use_id: null })),
  ],
  "Codex rollout": (calls) => [
    { timestamp: "2026-01-01T00:00:00Z", type: "session_meta", payload: { id: "s" } },
    ...calls
      .flatMap(responses)
      .map((payload) => ({ timestamp: "2026-01-01T00:00:00Z", type: "response_item", payload })),
  ],
  "Codex exec": (calls) => [
    { type: "thread.started", thread_id: "s" },
    ...calls.map(({ id, name, args, text }) => ({
      type: "item.completed",
      item: { id, type: "mcp_tool_call", server: "x", tool: name, arguments: args, result: text, status: "completed" },
    })),
  ],
  "Gemini CLI": (calls) => [
    { sessionId: "s", projectHash: "p" },
    ...calls.map(({ id, name, args, text }) => ({
      id,
      type: "gemini",
      toolCalls: [
        { id, name, args, status: "success", result: [{ functionResponse: { response: { output: text } } }] },
      ],
    })),
  ],
  "OpenAI Chat": (calls) => [
    {
      messages: calls.flatMap(({ id, name, args, text }) => [
        { role: "assistant", tool_calls: [{ id, type: "function", function: { name, arguments: json(args) } }] },
        { role: "tool", tool_call_id: id, content: text },
      ]),
    },
  ],
  "OpenAI Responses": (calls) => [{ input: [ASKED, ...calls.flatMap(responses)] }],
  "Anthropic Messages": (calls) => [{ messages: [ASKED, ...calls.flatMap(anthropic)] }],
  "Vercel AI SDK": (calls) => [
    {
      messages: calls.flatMap(({ id: toolCallId, name: toolName, args, text }) => [
        { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName, input: args }] },
        {
          role: "tool",
          content: [{ type: "tool-result", toolCallId, toolName, output: { type: "text", value: text } }],
        },
      ]),
    },
  ],
  LangChain: (calls) => [
    {
      messages: calls.flatMap(({ id, name, args, text }) => [
        { type: "ai", content: "", tool_calls: [{ id, name, args }] },
        { type: "tool", tool_call_id: id, content: text },
      ]),
    },
  ],
  "OpenTelemetry GenAI": (calls) =>
    spans(calls, ({ name, args, text }) => ({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.arguments": json(args),
      "gen_ai.tool.call.result": text,
    })),
  OpenInference: (calls) =>
    spans(calls, ({ name, args, text }) => ({
      "openinference.span.kind": "TOOL",
      "tool.name": name,
      "input.value": json(args),
      "output.value": text,
    })),
  ATIF: (calls) => [
    {
      schema_version: "ATIF-v1.6",
      steps: calls.map(({ id, name, args, text }) => ({
        source: "agent",
        tool_calls: [{ tool_call_id: id, function_name: name, arguments: args }],
        observation: { results: [{ source_call_id: id, content: text }] },
      })),
    },
  ],
};
