import { isRefused } from "../../../core/decision.ts";
import { isObject, type JsonObject } from "../../../core/json.ts";
import type { Admitted } from "../gate.ts";
import type { Exchange, Guard } from "./guard.ts";
import { META, REVISIONS, handshakeResult, identityOf, metaOf } from "./handshake.ts";
import { toolOf } from "./labels.ts";
import { CODES, LARGEST_MESSAGE, type RpcRequest, type RpcResponse } from "./message.ts";
import { refusalOf } from "./refusal.ts";

const HANDSHAKES = new Set(["initialize", "server/discover"]);

const isList = ({ method }: RpcRequest): boolean => method.endsWith("/list");
const isEmptyObject = (value: JsonObject): boolean => Object.keys(value).length === 0;

/** Parts a result into what it says and the protocol's frame round that, which would make no result look empty. */
function unframe(result: JsonObject, { request }: Exchange, { seal }: Guard): { body: JsonObject; frame: JsonObject } {
  const { _meta, ...body } = result;
  const { [META.server]: server, [META.subscription]: subscription, ...meta } = metaOf(result);
  if (!isEmptyObject(meta)) body._meta = meta;
  const frame: JsonObject = {};
  const move = (key: string, value = body[key]): void => {
    frame[key] = value;
    delete body[key];
  };
  if (body.resultType === "complete") move("resultType");
  if (typeof body.ttlMs === "number") move("ttlMs");
  // A cache that sessions share would give one of them a result whose legs it never lit.
  if (body.cacheScope !== undefined) move("cacheScope", "private");
  const { nextCursor, requestState, resultType } = body;
  if (typeof nextCursor === "string" && isList(request)) move("nextCursor", seal.close(nextCursor));
  if (typeof requestState === "string" && resultType === "input_required")
    move("requestState", seal.close(requestState));
  if (server !== undefined || subscription !== undefined) {
    frame._meta = {
      [META.server]: identityOf(server),
      [META.subscription]: subscription === undefined ? undefined : request.id,
    };
  }
  return { body, frame };
}

function reframe(body: JsonObject, frame: JsonObject): JsonObject {
  const _meta = frame._meta ? { ...metaOf(body), ...metaOf(frame) } : body._meta;
  return { ...body, ...frame, _meta };
}

/** Gives the response that the client may see, once the session knows of it. */
async function reportResult(response: RpcResponse, exchange: Exchange, call: Admitted): Promise<RpcResponse> {
  const { id, result, error } = response;
  const whole: JsonObject = error ?? result ?? {};
  const foundNoResource = Array.isArray(whole.contents) && whole.contents.length === 0;
  let content: unknown = foundNoResource && Object.keys(whole).length === 1 ? [] : whole;
  if (exchange.asideSize > LARGEST_MESSAGE) content = undefined;
  else if (exchange.asides.length > 0) content = { ...whole, "mcp/asides": exchange.asides };

  const decision = await call.report({ content, error: error !== undefined || result?.isError === true });
  if (isRefused(decision)) return refusalOf(exchange.request, { ...decision });
  if (decision.verdict !== "modify" || !isObject(decision.content)) return response;
  const { "mcp/asides": _asides, ...masked } = decision.content;
  return error ? { id, error: { ...error, ...masked, code: error.code } } : { id, result: masked };
}

/** A client tries `server/discover` to learn what a server speaks, so the error must light nothing: it loses its words. */
function probeError({ code, data }: NonNullable<RpcResponse["error"]>, requested: unknown): RpcResponse["error"] {
  const offered = isObject(data) && Array.isArray(data.supported) ? data.supported : [];
  const supported = REVISIONS.filter((revision) => offered.includes(revision));
  const message = "The server does not take server/discover in this revision.";
  return { code, message, data: code === CODES.unsupportedRevision ? { supported, requested } : undefined };
}

/** What a server says outside any call is its description of itself. */
async function describe(response: RpcResponse, { request }: Exchange, guard: Guard): Promise<RpcResponse> {
  const { id, error } = response;
  if (error && request.method === "server/discover") {
    return { id, error: probeError(error, metaOf(request.params)[META.revision]) };
  }
  const isHandshake = HANDSHAKES.has(request.method);
  const result = response.result && isHandshake ? handshakeResult(response.result) : response.result;
  const hasWords = !result || isList(request) || (isHandshake ? Boolean(result.instructions) : !isEmptyObject(result));
  if (hasWords && !guard.labelled) await guard.lightUntrusted(toolOf(guard.server, request.method));
  return error ? response : { id, result };
}

export async function judgeResponse(response: RpcResponse, exchange: Exchange, guard: Guard): Promise<RpcResponse> {
  const { id } = exchange.request;
  const { body, frame = {} } = response.result ? unframe(response.result, exchange, guard) : {};
  const bare = body ? { id, result: body } : { id, error: response.error };
  const judged = await (exchange.call ? reportResult(bare, exchange, exchange.call) : describe(bare, exchange, guard));
  return judged.result ? { id, result: reframe(judged.result, frame) } : judged;
}

/** Reports a result too large to inspect. Gives a refusal, or nothing if it may stream through. */
export async function judgeOversized({ request, call }: Exchange): Promise<RpcResponse | undefined> {
  if (!call) {
    return { id: request.id, error: { code: CODES.internal, message: "The server's reply is too large to inspect." } };
  }
  const decision = await call.report({});
  return isRefused(decision) ? refusalOf(request, { ...decision }) : undefined;
}
