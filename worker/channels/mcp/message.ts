import { isObject, sizeOf, type JsonObject } from "../../../core/json.ts";

export type Id = string | number;

export interface RpcRequest {
  id: Id;
  method: string;
  params?: JsonObject;
}

export interface RpcNotification {
  id?: undefined;
  method: string;
  params?: JsonObject;
}

/** Holds exactly one of `result` and `error`. */
export interface RpcResponse {
  id: Id | null;
  method?: undefined;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}

/** A JSON-RPC message, with no member but those that the protocol defines. */
export type Message = RpcRequest | RpcNotification | RpcResponse;

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  noMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  headerMismatch: -32020,
  unsupportedRevision: -32022,
  /** Outside the range that JSON-RPC reserves, as MCP asks of an application's own codes. */
  refused: 403,
} as const;

/** A message that cannot be served. Its text is ours, so the client may see it. */
export class RpcError extends Error {
  override name = "RpcError";
  readonly code: number;
  readonly data: unknown;
  /** The request that it is about, when that was read before the fault. */
  id: Id | null = null;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }

  toResponse(id = this.id): RpcResponse {
    return { id, error: { code: this.code, message: this.message, data: this.data } };
  }
}

/** In characters. A larger message from a client is refused; a larger result is not inspected. */
export const LARGEST_MESSAGE = 8 * 1024 * 1024;
const DEEPEST_NESTING = 128;

const MAYBE_INEXACT = /\d{16}|\d[eE]\+?\d{3}/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;
const INTEGER = /^-?\d{16,}$/;
/** A noncharacter marks a server's number that a double cannot hold, which travels as a string until it is written. */
const EXACT = "\ufdd0";
const MARKED = new RegExp(`(?<=[:,[])"${EXACT}(-?[1-9]\\d*(?:\\.\\d+)?(?:[eE][+-]?\\d+)?)"(?!:)`, "g");

/** `text` must be valid JSON. */
function markInexact(text: string): string {
  if (!MAYBE_INEXACT.test(text)) return text;
  let inString = false;
  return text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    if (inString || token === '"') return token;
    const isExact = INTEGER.test(token) ? String(Number(token)) === token : Number.isFinite(Number(token));
    return isExact ? token : `"${EXACT}${token}"`;
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new RpcError(CODES.parse, "The message is not JSON.");
  }
}

const isId = (id: unknown): id is Id => typeof id === "string" || Number.isSafeInteger(id);

function invalid(fault: string): never {
  throw new RpcError(CODES.invalidRequest, fault);
}

function messageOf(value: unknown): Message {
  if (Array.isArray(value)) invalid("MCP has no batches: send one message at a time.");
  if (!isObject(value) || value.jsonrpc !== "2.0") invalid('A message must be an object with "jsonrpc": "2.0".');
  if (sizeOf(value, DEEPEST_NESTING) === Infinity) invalid(`A message may nest ${DEEPEST_NESTING} levels at most.`);
  const { id, method, result, error } = value;
  if (method !== undefined) {
    const params = value.params ?? undefined;
    if (typeof method !== "string" || result !== undefined || error !== undefined) {
      invalid('A request has a "method" that is a string, and no "result" or "error".');
    }
    if (params !== undefined && !isObject(params)) invalid('"params" must be an object.');
    if (id === undefined) return { method, params };
    return isId(id) ? { id, method, params } : invalid('"id" must be a string or an integer.');
  }
  if (isObject(result) && error == null && isId(id)) return { id, result };
  if (isObject(error) && result == null && Number.isSafeInteger(error.code) && typeof error.message === "string") {
    const { code, message, data } = error;
    return { id: isId(id) ? id : null, error: { code: code as number, message, data } };
  }
  return invalid('A response has an "id" and either a "result" object or an "error" with a code and a message.');
}

// Only what was parsed is ever passed on, so a repeated key cannot mean one thing here and another at the far end.

export function parseFromClient(text: string): Message {
  if (text.length > LARGEST_MESSAGE) invalid(`A message may be ${LARGEST_MESSAGE} characters at most.`);
  const value = parseJson(text);
  try {
    if (markInexact(text) !== text) invalid("A number is too large to be judged exactly: send it as a string.");
    return messageOf(value);
  } catch (error) {
    if (error instanceof RpcError && isObject(value) && value.method && isId(value.id)) error.id = value.id;
    throw error;
  }
}

export function parseFromServer(text: string): Message {
  const value = parseJson(text);
  const marked = markInexact(text);
  try {
    return messageOf(marked === text ? value : JSON.parse(marked));
  } catch (error) {
    if (!isObject(value) || value.method !== undefined || !isId(value.id)) throw error;
    // Its request must not be left waiting.
    return new RpcError(CODES.internal, `The server's response is malformed. ${(error as Error).message}`).toResponse(
      value.id,
    );
  }
}

export function writeToServer(message: Message): string {
  return JSON.stringify({ jsonrpc: "2.0", ...message });
}

export function writeToClient(message: Message): string {
  const text = writeToServer(message);
  return text.includes(EXACT) ? text.replace(MARKED, "$1") : text;
}
