import { InputError, isObject, messageOf, type JsonObject } from "../core/index.ts";
import { sizeOf } from "../core/json.ts";
import { Problem } from "./problem.ts";

const MOST_BYTES = 16 * 2 ** 20;
const LONGEST_DRAIN = 2000;
/** Twice what the engine will judge, and well short of what overflows a stack. */
const DEEPEST_NESTING = 128;

const decoder = new TextDecoder();

export function checkNesting(value: unknown): void {
  if (sizeOf(value, DEEPEST_NESTING) !== Infinity) return;
  throw new InputError(`The request nests more than ${DEEPEST_NESTING} levels deep.`);
}

async function discard(body: ReadableStream): Promise<void> {
  const reader = body.getReader({ mode: "byob" });
  let buffer: Uint8Array | undefined = new Uint8Array(2 ** 20);
  while (buffer) {
    const read: ReadableStreamReadResult<Uint8Array> = await reader.readAtLeast(buffer.length, buffer);
    buffer = read.done ? undefined : new Uint8Array(read.value.buffer);
  }
}

/** A client that is still sending when the connection closes sees a reset, and not the reason. */
async function refuseAsTooLong({ body }: Request): Promise<never> {
  await Promise.race([body && discard(body).catch(() => undefined), scheduler.wait(LONGEST_DRAIN)]);
  throw new Problem(413, `The request's body is over ${MOST_BYTES / 2 ** 20} MiB.`);
}

export async function readBytes(request: Request): Promise<Uint8Array> {
  const declared = request.headers.get("content-length");
  if (Number(declared) > MOST_BYTES) return refuseAsTooLong(request);
  if (declared !== null || !request.body) return request.bytes();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (request.body as ReadableStream<Uint8Array>).values({ preventCancel: true })) {
    if ((size += chunk.length) > MOST_BYTES) break;
    chunks.push(chunk);
  }
  return size > MOST_BYTES ? refuseAsTooLong(request) : new Blob(chunks).bytes();
}

/** No body at all reads as `{}`. */
export function parseObject(bytes: Uint8Array): JsonObject {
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
