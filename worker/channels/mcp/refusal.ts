import type { JsonObject } from "../../../core/json.ts";
import { isStateless } from "./handshake.ts";
import { CODES, RpcError, type RpcRequest, type RpcResponse } from "./message.ts";

export type Refusal = JsonObject & { verdict: string; reason: string };

const DECISION_KEY = "trifence/decision";

export function refusalError(decision: Refusal): RpcError {
  const { reason, approval, approval_status: status } = decision;
  const text =
    status === "pending" && typeof approval === "string"
      ? `Held by Trifence, and not sent (approval ${approval}). ${reason} Once it is approved, the same call passes.`
      : `Refused by Trifence. ${reason}`;
  return new RpcError(CODES.refused, text, decision);
}

export function toolResult(request: RpcRequest, text: string, more: JsonObject = {}): RpcResponse {
  const resultType = isStateless(request) ? "complete" : undefined;
  return { id: request.id, result: { resultType, content: [{ type: "text", text }], ...more } };
}

/** A model reads a tool's error and can change course. Not `structuredContent`: a client checks that by the tool's schema. */
export function refusalOf(request: RpcRequest, decision: Refusal): RpcResponse {
  const error = refusalError(decision);
  if (request.method !== "tools/call") return error.toResponse(request.id);
  return toolResult(request, error.message, { isError: true, _meta: { [DECISION_KEY]: decision } });
}
