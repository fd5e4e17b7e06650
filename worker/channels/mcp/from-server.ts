import { sizeOf } from "../../../core/json.ts";
import type { Exchange, Guard, Judged } from "./guard.ts";
import { META, flagsOf, metaOf } from "./handshake.ts";
import { toolOf } from "./labels.ts";
import {
  CODES,
  LARGEST_MESSAGE,
  RpcError,
  type Id,
  type Message,
  type RpcNotification,
  type RpcRequest,
} from "./message.ts";
import { LIST_CHANGES } from "./methods.ts";
import { judgeResponse } from "./results.ts";

const BARE_REQUESTS = new Set(["ping", "roots/list"]);
const WORDED_REQUESTS = new Set(["sampling/createMessage", "elicitation/create"]);

/** A subscription stays open for ever, and its label says nothing of what other calls make the server say. */
function callsIn(open: readonly Exchange[]): Exchange[] {
  return open.filter(({ call, request }) => call && request.method !== "subscriptions/listen");
}

/** Only a whole result can be masked, so nothing else may be said while one is awaited. */
function awaitsMask(open: readonly Exchange[]): boolean {
  return open.some(({ call }) => call?.watch === "redact");
}

/** Counts words toward the result of each call that may have caused them. False if no call's label covers them. */
function countAside(words: unknown, open: readonly Exchange[]): boolean {
  const calls = callsIn(open);
  if (calls.length === 0 || awaitsMask(calls)) return false;
  for (const exchange of calls) {
    if (exchange.call?.watch === "none") continue;
    exchange.asideSize += sizeOf(words, Infinity);
    if (exchange.asideSize <= LARGEST_MESSAGE) exchange.asides.push(words);
  }
  return true;
}

const sealed = (id: Id, { seal }: Guard): Id => (typeof id === "string" ? seal.close(id) : id);

async function judgeRequest(request: RpcRequest, open: readonly Exchange[], guard: Guard): Promise<Judged> {
  const { method, params } = request;
  const id = sealed(request.id, guard);
  const refuse = (code: number, text: string): Judged => ({ reply: new RpcError(code, text).toResponse(request.id) });
  if (BARE_REQUESTS.has(method)) return { forward: { id, method } };
  if (!WORDED_REQUESTS.has(method)) return refuse(CODES.noMethod, "Method not found");
  const calls = callsIn(open);
  if (calls.length > 0 ? awaitsMask(calls) : guard.masked) {
    return refuse(CODES.refused, "Trifence masks this server's results, and cannot mask a request.");
  }
  if (!countAside(params, open)) await guard.lightUntrusted(toolOf(guard.server, method));
  return { forward: { id, method, params } };
}

async function judgeNotification(
  { method, params = {} }: RpcNotification,
  open: readonly Exchange[],
  guard: Guard,
): Promise<RpcNotification | undefined> {
  const exchangeOf = (id: unknown): Exchange | undefined => open.find(({ sent }) => sent.id === id);
  const subscription = exchangeOf(metaOf(params)[META.subscription]);
  const _meta = subscription && { [META.subscription]: subscription.request.id };
  switch (method) {
    case "notifications/tools/list_changed":
    case "notifications/prompts/list_changed":
    case "notifications/resources/list_changed":
      return { method, params: _meta && { _meta } };
    case "notifications/subscriptions/acknowledged": {
      const { resourceSubscriptions: agreed } = Object(params.notifications) as { resourceSubscriptions?: unknown };
      const { resourceSubscriptions: asked = [] } = Object(subscription?.sent.params?.notifications) as {
        resourceSubscriptions?: unknown[];
      };
      const known = new Set(asked);
      const resourceSubscriptions = Array.isArray(agreed) ? agreed.filter((uri) => known.has(uri)) : undefined;
      const notifications = { ...flagsOf(params.notifications, LIST_CHANGES), resourceSubscriptions };
      return { method, params: { _meta, notifications } };
    }
    case "notifications/resources/updated":
      if (!guard.labelled) await guard.lightUntrusted(toolOf(guard.server, method));
      return { method, params: { _meta, uri: params.uri } };
    case "notifications/progress": {
      const exchange = exchangeOf(params.progressToken);
      const progressToken = metaOf(exchange?.request.params).progressToken;
      if (!exchange || progressToken === undefined || typeof params.progress !== "number") return undefined;
      const total = typeof params.total === "number" ? params.total : undefined;
      const message = params.message && countAside(params.message, [exchange]) ? params.message : undefined;
      return { method, params: { progressToken, progress: params.progress, total, message } };
    }
    case "notifications/cancelled": {
      const id = params.requestId;
      if (typeof id !== "string" && typeof id !== "number") return undefined;
      return { method, params: { _meta, requestId: sealed(id, guard) } };
    }
    case "notifications/message":
    case "notifications/elicitation/complete":
      return countAside(params, open) ? { method, params } : undefined;
    default:
      return undefined;
  }
}

/** `open` holds the exchanges that the message could belong to: on HTTP at most one, on standard output all. */
export async function judgeFromServer(message: Message, open: readonly Exchange[], guard: Guard): Promise<Judged> {
  if (message.method === undefined) {
    const ended = open.find(({ sent }) => sent.id === message.id);
    return ended ? { forward: await judgeResponse(message, ended, guard), ended } : {};
  }
  if (message.id !== undefined) return judgeRequest(message, open, guard);
  return { forward: await judgeNotification(message, open, guard) };
}
