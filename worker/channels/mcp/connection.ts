import { Problem } from "../../problem.ts";
import { withDeadline } from "../deadline.ts";
import type { Gate } from "../gate.ts";
import { send } from "../http/forward.ts";
import { chunksOf } from "../http/reply.ts";
import type { Exchange, Guard } from "./guard.ts";
import { knownRevision } from "./handshake.ts";
import { REVISION_HEADER, routingHeaders } from "./headers.ts";
import { CODES, RpcError, writeToClient, writeToServer, type Message } from "./message.ts";
import { judgeEvents, judgeJson, type Link, type Texts } from "./replies.ts";
import type { Server } from "./server.ts";

const SESSION_HEADER = "mcp-session-id";
const EVENT_STREAM = "text/event-stream";
const JSON_TYPE = "application/json";
/** A client that saw one of these would take it to be about its own token, and try to log in. */
const ABOUT_CREDENTIALS = [401, 403, 407];

const encoder = new TextEncoder();

const isStream = (reply: Response): boolean =>
  reply.ok && reply.headers.get("content-type")?.toLowerCase().startsWith(EVENT_STREAM) === true;

/** One agent's request to one server. No header crosses in either direction unless it is named here. */
export class Connection {
  readonly guard: Guard;
  readonly #given: Headers;
  readonly #headers: Record<string, string> = {};
  readonly #hangUp = new AbortController();
  readonly #server: Server;
  readonly #gate: Gate;

  constructor(request: Request, gate: Gate, server: Server, guard: Guard) {
    this.guard = guard;
    this.#given = request.headers;
    this.#server = server;
    this.#gate = gate;
    request.signal.addEventListener("abort", () => this.#hangUp.abort());
    const sealed = request.headers.get(SESSION_HEADER);
    if (sealed === null) return;
    const session = guard.seal.open(sealed);
    if (session === undefined) throw new Problem(404, "This session has no such MCP session. Initialize a new one.");
    this.#headers[SESSION_HEADER] = session;
  }

  async exchange(exchange: Exchange): Promise<Response> {
    const { request, sent } = exchange;
    const reply = await this.#send("POST", routingHeaders(this.#given, request, sent), sent);
    if (isStream(reply))
      return this.#respond(reply, EVENT_STREAM, judgeEvents(this.#textsOf(reply), this.#link(exchange)));
    const body = await withDeadline(this.#gate.file, this.#server.url.host, (late) => {
      late.addEventListener("abort", () => this.#hangUp.abort());
      return judgeJson(this.#textsOf(reply), exchange, this.guard);
    });
    if (body !== undefined) return this.#respond(reply, JSON_TYPE, body);
    const fault = `The MCP server answered ${reply.status} with no response to the request.`;
    if (reply.ok || reply.status >= 500) throw new Problem(502, fault);
    return this.#respond(reply, JSON_TYPE, writeToClient(new RpcError(CODES.internal, fault).toResponse(request.id)));
  }

  /** Sends a notification or an answer. */
  async post(message: Message): Promise<void> {
    const reply = await this.#send("POST", {}, message);
    await reply.body?.cancel();
    if (!reply.ok)
      throw new Problem(reply.status < 500 ? reply.status : 502, `The MCP server answered ${reply.status}.`);
  }

  /** The stream for what the server says unasked. `Last-Event-ID` is not passed on, so it never replays a result. */
  async listen(): Promise<Response> {
    const reply = await this.#send("GET");
    if (isStream(reply)) return this.#respond(reply, EVENT_STREAM, judgeEvents(this.#textsOf(reply), this.#link()));
    await reply.body?.cancel();
    return new Response(null, { status: reply.ok ? 405 : reply.status });
  }

  async end(): Promise<Response> {
    const reply = await this.#send("DELETE");
    await reply.body?.cancel();
    return new Response(null, { status: reply.status });
  }

  async *#textsOf({ body }: Response): Texts {
    const decoder = new TextDecoder();
    try {
      if (body)
        for await (const chunk of chunksOf(body, this.#server.secrets)) yield decoder.decode(chunk, { stream: true });
    } catch {
      throw new Problem(502, `${this.#server.url.host} broke off its reply.`);
    }
  }

  #link(exchange?: Exchange): Link {
    return {
      guard: this.guard,
      exchange,
      post: (message) => this.post(message),
      resume: async (lastEventId) => {
        const reply = await this.#send("GET", { "last-event-id": lastEventId });
        return isStream(reply) ? this.#textsOf(reply) : undefined;
      },
    };
  }

  async #send(method: string, more: Record<string, string> = {}, message?: Message): Promise<Response> {
    const accept = method === "GET" ? EVENT_STREAM : `${JSON_TYPE}, ${EVENT_STREAM}`;
    const headers: Record<string, string> = { ...this.#server.headers, ...this.#headers, accept, ...more };
    const revision = this.#given.get(REVISION_HEADER);
    if (revision !== null && message?.method !== "initialize") headers[REVISION_HEADER] = knownRevision(revision);
    if (message) headers["content-type"] = JSON_TYPE;
    const { url, secrets } = this.#server;
    const bytes = message && encoder.encode(writeToServer(message));
    const body = bytes && ({ kind: "opaque", bytes, type: JSON_TYPE, form: "binary" } as const);
    const network: Pick<Fetcher, "fetch"> = {
      fetch: (to, init) =>
        fetch(to, { ...init, signal: AbortSignal.any([init?.signal as AbortSignal, this.#hangUp.signal]) }),
    };
    const reply = await send({ method, url, headers, body }, network, secrets, this.#gate);
    const isRedirect = reply.status >= 300 && reply.status < 400;
    if (isRedirect || ABOUT_CREDENTIALS.includes(reply.status)) {
      await reply.body?.cancel();
      const [fault, key] = isRedirect
        ? ["redirects, which is never followed", "url"]
        : ["refused the gateway", "headers"];
      throw new Problem(502, `The MCP server ${fault} (${reply.status}). Check its ${key} in the policy file.`);
    }
    const session = reply.headers.get(SESSION_HEADER);
    if (session !== null) this.#headers[SESSION_HEADER] = session;
    return reply;
  }

  #respond(reply: Response, type: string, body: string | AsyncIterator<string>): Response {
    const headers = new Headers({ "content-type": type, "cache-control": "no-store, no-transform" });
    const session = reply.headers.get(SESSION_HEADER);
    if (session !== null) headers.set(SESSION_HEADER, this.guard.seal.close(session));
    const retryAfter = reply.headers.get("retry-after") ?? "";
    if (/^\d+$/.test(retryAfter)) headers.set("retry-after", retryAfter);
    if (type === EVENT_STREAM) headers.set("x-accel-buffering", "no");
    // Or the runtime would compress the reply, and hold back a stream to do it.
    headers.set("content-encoding", "identity");
    const sent = typeof body === "string" ? this.#encode(body) : this.#streamOf(body);
    return new Response(sent, { status: reply.status, headers });
  }

  /** Parsing undoes any escapes that hid a credential when the reply was first searched. */
  #encode(text: string): Uint8Array {
    return encoder.encode(this.#server.secrets.conceal(text));
  }

  #streamOf(texts: AsyncIterator<string>): ReadableStream<Uint8Array> {
    return new ReadableStream({
      pull: async (controller) => {
        let next = await texts.next();
        while (next.value === "") next = await texts.next();
        if (next.done) controller.close();
        else controller.enqueue(this.#encode(next.value));
      },
      // Hanging up is how the newest revision cancels a request.
      cancel: () => this.#hangUp.abort(),
    });
  }
}
