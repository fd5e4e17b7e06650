import { isObject, type JsonObject } from "../../../core/index.ts";
import { decoded, listOf, objectOf, stringOf } from "../values.ts";
import { isMessage } from "./message.ts";

export interface Conversation {
  wrapper: JsonObject;
  messages: readonly unknown[];
  /** The id of its response, and of the response that it goes on from. */
  response: string | undefined;
  previous: string | undefined;
}

const DEEPEST_WRAPPING = 5;
/** Where a request or a saved run has its messages. Only the longest is read, since others echo it. */
const HISTORY = ["messages", "history", "traj", "contents", "events", "conversation", "input"];
const REQUEST = ["values", "channel_values", "request", "responses_create_params", "body", "input", "inputs"];
const RESPONSE = ["response", "output", "outputs", "result", "body"];
const INSTRUCTIONS = ["system", "instructions", "systemInstruction", "system_instruction"];
const OPENERS = new Set<unknown>(["system", "user", "human"]);

const isMessages = (value: unknown): value is unknown[] => Array.isArray(value) && value.some(isMessage);

interface Request {
  request: JsonObject;
  messages: readonly unknown[];
  /** It has only a prompt, which shows no conversation unless there is a reply. */
  isPrompt?: boolean;
}

function requestOf(record: JsonObject, depth: number): Request | undefined {
  let longest: Request | undefined;
  for (const key of HISTORY) {
    // Data sets keep a list as a string of JSON.
    const messages = decoded(record[key]);
    if (isMessages(messages) && messages.length > (longest?.messages.length ?? 0))
      longest = { request: record, messages };
  }
  if (longest) return longest;
  let prompt: Request | undefined;
  for (const key of depth > 0 ? REQUEST : []) {
    const inner = record[key];
    const found = isObject(inner) ? requestOf(inner, depth - 1) : undefined;
    if (found && !found.isPrompt) return found;
    prompt ??= found;
  }
  if (isMessages(record.prompt)) return { request: record, messages: record.prompt };
  const content = stringOf(record.prompt ?? record.input ?? record.contents);
  return content === undefined ? prompt : { request: record, messages: [{ role: "user", content }], isPrompt: true };
}

/** The messages that a model or an agent gave back. */
function replyOf(record: JsonObject, depth: number): readonly unknown[] | undefined {
  for (const key of depth > 0 ? RESPONSE : []) {
    const inner = record[key];
    if (isMessages(inner)) return inner;
    if (!isObject(inner)) continue;
    if (isMessage(inner)) return [inner];
    const found = isMessages(inner.messages) ? inner.messages : replyOf(inner, depth - 1);
    if (found) return found;
  }
  const choices = listOf(record.choices ?? record.candidates).map((choice) => {
    const { message, content } = objectOf(choice);
    return message ?? content;
  });
  if (isMessages(choices)) return choices;
  // The AI SDK's result: `steps` has every turn, and `content` only the last.
  if (record.finishReason === undefined && record.steps === undefined) return undefined;
  const turns = (Array.isArray(record.steps) ? record.steps : [record]).flatMap((step) => {
    const { content, toolCalls, toolResults } = objectOf(step);
    const parts = Array.isArray(content) ? content : [...listOf(toolCalls), ...listOf(toolResults)];
    return parts.length > 0 ? [{ role: "assistant", content: parts }] : [];
  });
  return turns.length > 0 ? turns : undefined;
}

function conversationOf(wrapper: JsonObject): Conversation | undefined {
  const found = requestOf(wrapper, DEEPEST_WRAPPING);
  const reply = replyOf(wrapper, DEEPEST_WRAPPING);
  const request = found?.request ?? wrapper;
  let messages = found?.messages ?? [];
  if (reply) {
    // A graph's output starts again from its input.
    const first = objectOf(reply[0]);
    const repeats = OPENERS.has(first.role ?? first.type) && reply.length > messages.length;
    messages = repeats ? reply : [...messages, ...reply];
  } else if (!found || found.isPrompt) return undefined;

  for (const key of INSTRUCTIONS) {
    const given = request[key];
    if (given) messages = [{ role: "system", content: objectOf(given).parts ?? given }, ...messages];
  }
  const response = objectOf(wrapper.response ?? wrapper);
  const previous = stringOf(request.previous_response_id ?? response.previous_response_id);
  return { wrapper, messages, response: stringOf(response.id), previous };
}

/** The conversation that a record wraps. Under keys that are not known, each list of messages is one. */
export function conversationsIn(record: JsonObject, depth = DEEPEST_WRAPPING): Conversation[] {
  const known = conversationOf(record);
  if (known) return [known];
  const inner = (value: unknown, left: number): Conversation[] => {
    if (left === 0) return [];
    if (isMessages(value)) return [{ wrapper: record, messages: value, response: undefined, previous: undefined }];
    if (Array.isArray(value)) return value.flatMap((item) => inner(item, left - 1));
    return isObject(value) ? conversationsIn(value, left - 1) : [];
  };
  return Object.values(record).flatMap((value) => inner(value, depth));
}
