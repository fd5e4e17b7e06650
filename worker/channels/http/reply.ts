import { isRefused, messageOf } from "../../../core/index.ts";
import { Problem } from "../../problem.ts";
import { withDeadline } from "../deadline.ts";
import type { Admitted, Gate } from "../gate.ts";
import { isJsonType, parseJson, rewriteJson } from "./json.ts";
import { isDecoded, outcomeOf } from "./result.ts";
import type { Secrets } from "./secrets.ts";

/** A reply from the far end to a call that was let through. */
export interface Arrival {
  response: Response;
  host: string;
  admitted: Admitted;
  secrets: Secrets;
  /** The request was a HEAD, so the lack of a body does not show that there is no data. */
  isHead?: boolean;
}

const LONGEST_INSPECTED_RESULT = 1024 * 1024;
/** A reply that says it is this short has arrived with its headers, so there is nothing to gain by streaming it. */
const SHORT_REPLY = 16 * 1024;
const CHUNK = 256 * 1024;
const NOT_RELAYED = [
  "connection",
  "keep-alive",
  "transfer-encoding",
  "trailer",
  "alt-svc",
  "strict-transport-security",
];

/** Each chunk as it arrives, with secrets concealed. A chunk is valid only until the next is asked for. */
export async function* chunksOf(body: ReadableStream, secrets: Secrets): AsyncGenerator<Uint8Array> {
  // The default reader gives 4 KB at a time, which is slow.
  const reader = body.getReader({ mode: "byob" });
  let buffer = new Uint8Array(SHORT_REPLY);
  let held = 0;
  try {
    for (;;) {
      const { done, value } = await reader.read(buffer.subarray(held));
      if (value) buffer = new Uint8Array(value.buffer);
      if (done) break;
      const filled = held + value.length;
      held = secrets.concealBytes(buffer.subarray(0, filled));
      if (filled > held) yield buffer.subarray(0, filled - held);
      const next = filled === buffer.length && filled < CHUNK ? new Uint8Array(filled * 4) : buffer;
      next.set(buffer.subarray(filled - held, filled));
      buffer = next;
    }
    if (held > 0) yield buffer.subarray(0, held);
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

/** Passes the reply on as it arrives. Its end waits for the report, which has the content if that is within `keep`. */
async function pump(arrival: Arrival, to: WritableStream, keep: number, length: number): Promise<void> {
  const { response, admitted, secrets } = arrival;
  const writer = to.getWriter();
  let kept: Uint8Array[] | undefined = keep > 0 ? [] : undefined;
  let size = 0;
  async function report(bytes?: Uint8Array): Promise<void> {
    kept = undefined;
    await admitted.report(outcomeOf(response, bytes));
  }
  try {
    for await (const chunk of chunksOf(response.body as ReadableStream, secrets)) {
      size += chunk.length;
      if (kept && size > keep) await report();
      kept?.push(chunk.slice());
      if (kept && size === length) await report(await new Blob(kept).bytes());
      await writer.write(chunk);
    }
    if (kept) await report(await new Blob(kept).bytes());
    await writer.close();
  } catch (error) {
    try {
      if (kept) await report();
    } finally {
      await writer.abort(error);
    }
  }
}

/** Undefined if it is too long to inspect. */
async function readWhole({ response, secrets }: Arrival, length: number): Promise<Uint8Array | undefined> {
  if (!response.body) return new Uint8Array();
  if (length <= SHORT_REPLY) {
    const bytes = await response.bytes();
    secrets.concealBytes(bytes);
    return bytes;
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunksOf(response.body, secrets)) {
    if ((size += chunk.length) > LONGEST_INSPECTED_RESULT) return undefined;
    chunks.push(chunk.slice());
  }
  return new Blob(chunks).bytes();
}

/** The body that the agent may see, once the session has seen all of it. */
async function inspected(arrival: Arrival, length: number, gate: Gate): Promise<Uint8Array | string | undefined> {
  const { response, host, admitted, isHead } = arrival;
  const bytes = await withDeadline(gate.file, host, () => readWhole(arrival, length)).catch((error: unknown) => {
    throw error instanceof Problem ? error : new Problem(502, `${host} broke off its reply (${messageOf(error)}).`);
  });
  if (admitted.watch === "none" || (isHead && admitted.watch === "redact")) return bytes;
  const decision = await admitted.report(outcomeOf(response, isDecoded(response) && !isHead ? bytes : undefined));
  if (isRefused(decision)) throw new Problem(403, decision.reason, { ...decision });
  if (decision.verdict === "allow") return bytes;
  const text = new TextDecoder().decode(bytes);
  const isJson = isJsonType(response.headers.get("content-type") ?? "") && parseJson(text) !== undefined;
  return isJson ? rewriteJson(text, decision.content) : String(decision.content);
}

function relayedHeaders({ response, secrets }: Arrival): Headers {
  const headers = new Headers(response.headers);
  for (const name of NOT_RELAYED) headers.delete(name);
  if (secrets.isEmpty) return headers;
  // A session cookie would be as good as the credentials that earned it.
  headers.delete("set-cookie");
  for (const [name, value] of response.headers) {
    const concealed = secrets.conceal(value);
    if (concealed !== value && headers.has(name)) headers.set(name, concealed);
  }
  return headers;
}

export async function reply(arrival: Arrival, gate: Gate): Promise<Response> {
  const { response, host, admitted, secrets } = arrival;
  const { status, body } = response;
  const headers = relayedHeaders(arrival);
  // The page is an outsider's, and its origin is now the console's.
  headers.set("content-security-policy", "sandbox");
  const canRead = isDecoded(response);
  if (body && !canRead && !secrets.isEmpty) {
    await body.cancel();
    throw new Problem(502, `${host} answered in a Content-Encoding that cannot be searched for credentials.`);
  }
  const isCompressed = (headers.get("content-encoding") ?? "identity") !== "identity";
  const length = body ? Number((!isCompressed && headers.get("content-length")) || Infinity) : 0;
  if (canRead && isCompressed) for (const name of ["content-encoding", "content-length"]) headers.delete(name);
  if (admitted.watch === "none" && secrets.isEmpty) return new Response(body, { status, headers });

  if (length <= SHORT_REPLY || admitted.watch === "redact") {
    const whole = await inspected(arrival, length, gate);
    if (body) headers.delete("content-length");
    return new Response(body && whole, { status, headers });
  }

  let keep = { none: 0, blank: SHORT_REPLY, content: LONGEST_INSPECTED_RESULT }[admitted.watch];
  if (keep > 0 && (!canRead || (length > keep && length < Infinity))) {
    await admitted.report(outcomeOf(response));
    keep = 0;
  }
  if (keep === 0 && secrets.isEmpty) return new Response(body, { status, headers });
  const passage = length < Infinity ? new FixedLengthStream(length) : new IdentityTransformStream();
  headers.delete("content-length");
  gate.waitUntil(pump(arrival, passage.writable, keep, length));
  return new Response(passage.readable, { status, headers });
}
