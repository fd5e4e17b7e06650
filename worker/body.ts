import { InputError, isObject, messageOf, type JsonObject } from "../core/index.ts";
import { sizeOf } from "../core/json.ts";
import { Problem } from "./problem.ts";

const MOST_MEBIBYTES = 16;
/** Twice what the engine will judge, and well short of what overflows a stack. */
const DEEPEST_NESTING = 128;

const decoder = new TextDecoder();

export function checkNesting(value: unknown): void {
  if (sizeOf(value, DEEPEST_NESTING) !== Infinity) return;
  throw new InputError(`The request nests more than ${DEEPEST_NESTING} levels deep.`);
}

function checkSize(bytes: number): void {
  if (bytes > MOST_MEBIBYTES * 2 ** 20) throw new Problem(413, `The request's body is over ${MOST_MEBIBYTES} MiB.`);
}

export async function readBytes(request: Request): Promise<Uint8Array> {
  const declared = request.headers.get("content-length");
  checkSize(Number(declared));
  if (declared !== null || !request.body) return request.bytes();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body as ReadableStream<Uint8Array>) {
    checkSize((size += chunk.length));
    chunks.push(chunk);
  }
  return new Blob(chunks).bytes();
}

/** No body at all reads as `{}`. */
export async function readObject(request: Request): Promise<JsonObject> {
  const bytes = await readBytes(request);
  let body: unknown;
  try {
    body = bytes.length === 0 ? {} : JSON.parse(decoder.decode(bytes));
  } catch (error) {
    throw new InputError(`The request's body is not JSON: ${messageOf(error)}`);
  }
  if (!isObject(body)) throw new InputError("The request's body must be a JSON object.");
  checkNesting(body);
  return body;
}
