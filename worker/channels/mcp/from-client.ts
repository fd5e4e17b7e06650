import type { JsonObject } from "../../../core/json.ts";
import type { Admitted } from "../gate.ts";
import type { Exchange, Guard, Judged } from "./guard.ts";
import { metaOf, metaToServer } from "./handshake.ts";
import { toolOf } from "./labels.ts";
import { CODES, RpcError, type Message, type RpcNotification, type RpcRequest, type RpcResponse } from "./message.ts";
import { ANSWER, readRequest } from "./methods.ts";
import { refusalError, refusalOf } from "./refusal.ts";

/** The argument that holds the answers in a later round of a request, so that policies and people see them. */
const ANSWERS = "mcp/answers";
const BARE_NOTIFICATIONS = new Set(["notifications/initialized", "notifications/roots/list_changed"]);

async function judgeRequest(request: RpcRequest, guard: Guard): Promise<Judged> {
  const { method, params = {} } = request;
  const meta = metaToServer(params);
  const passOn = (judged: JsonObject, call?: Admitted): Judged => {
    // A client that reused an id could swap two results, so a result that matters goes by one that it cannot know.
    const id = call && call.watch !== "none" ? crypto.randomUUID() : guard.seal.standIn(request.id);
    const _meta = metaOf(params).progressToken === undefined ? meta : { ...meta, progressToken: id };
    const sent = { id, method, params: { ...judged, _meta } };
    return { forward: sent, opened: { request, sent, call, asides: [], asideSize: 0 } };
  };
  const reading = readRequest(method, params, guard);
  if (reading.name === undefined) return passOn(reading.params);
  if (Object.keys(reading.args).some((key) => key.startsWith("mcp/"))) {
    throw new RpcError(CODES.invalidParams, 'Names of arguments that begin with "mcp/" are kept for Trifence.');
  }

  // State that the server sealed goes back as it came. Any other is the client's own words.
  const requestState = guard.seal.open(params.requestState);
  const answers: JsonObject = {};
  if (params.inputResponses != null) answers.inputResponses = params.inputResponses;
  if (params.requestState != null && requestState === undefined) answers.requestState = params.requestState;
  const hasAnswers = Object.keys(answers).length > 0;

  const args = hasAnswers ? { ...reading.args, [ANSWERS]: answers } : reading.args;
  const admission = await guard.admit({
    channel: "mcp",
    tool: toolOf(guard.server, reading.name),
    args,
    legs: hasAnswers ? ["outbound"] : undefined,
    envelope: requestState === undefined ? undefined : () => [requestState],
  });
  if (!admission.admitted) return { reply: refusalOf(request, admission.problem) };
  const { [ANSWERS]: judgedAnswers, ...judged } = admission.masked ?? args;
  const judgedParams = { ...reading.paramsFor(judged), requestState, ...(judgedAnswers as JsonObject | undefined) };
  return passOn(judgedParams, admission);
}

/** The reply to a ping, or a plain no. */
function saysNothing(result: JsonObject): boolean {
  return Object.entries(result).every(
    ([key, value]) => key === "action" && (value === "decline" || value === "cancel"),
  );
}

async function judgeAnswer({ id: given, result, error }: RpcResponse, guard: Guard): Promise<Judged> {
  if (given === null) return {};
  const issued = typeof given === "number" ? given : guard.seal.open(given);
  const id = issued ?? guard.seal.standIn(given);
  if (error) return { forward: { id, error: { code: error.code, message: "The client gave no answer." } } };
  const { _meta, ...answer } = result ?? {};
  if (saysNothing(answer)) return { forward: { id, result: answer } };

  const tool = toolOf(guard.server, ANSWER);
  const admission = await guard.admit({ channel: "mcp", tool, args: answer, legs: ["outbound"] });
  if (admission.admitted) return { forward: { id, result: admission.masked ?? answer } };
  // The server is waiting, and the reason is none of its business.
  const withheld = new RpcError(CODES.refused, "Trifence refused the client's answer.");
  return { forward: withheld.toResponse(id), reply: refusalError(admission.problem).toResponse(null) };
}

function judgeNotification({ method, params }: RpcNotification, open: readonly Exchange[], { seal }: Guard): Judged {
  if (BARE_NOTIFICATIONS.has(method)) return { forward: { method } };
  const id = params?.requestId;
  if (method !== "notifications/cancelled" || !(typeof id === "string" || Number.isSafeInteger(id))) return {};
  const ended = open.find(({ request }) => request.id === id);
  return { forward: { method, params: { requestId: ended?.sent.id ?? seal.standIn(id as string | number) } }, ended };
}

/** Builds anew what the server gets, from what was judged. Throws an `RpcError` for a request that cannot be. */
export async function judgeFromClient(message: Message, open: readonly Exchange[], guard: Guard): Promise<Judged> {
  if (message.method === undefined) return judgeAnswer(message, guard);
  return message.id === undefined ? judgeNotification(message, open, guard) : judgeRequest(message, guard);
}
