import type { Decision } from "../core/decision.ts";
import type { Watch } from "../core/engine/step.ts";
import type { CallEvent, PromptEvent, ResultEvent } from "../core/events.ts";
import { isObject, parseJson } from "../core/json.ts";
import { GatewayError, Refusal, type RefusalFields } from "./errors.ts";
import { fetchTransport, type HttpReply, type Transport } from "./transport.ts";

export interface GatewayClientOptions {
  /** Where the gateway runs, such as `http://127.0.0.1:8787`, with any path that it is mounted under. */
  url: string | URL;
  /** The operator key, the harness key or a session token. */
  key: string;
  /** Seconds to wait for a person's answer, or for a gateway that is restarting. Default: 0. */
  wait?: number;
  /** When to give up on any request, as by `Date.now()`. Default: a minute past each request's wait. */
  deadline?: number;
  /** Default: the global `fetch`. */
  transport?: Transport;
}

export interface RequestOptions {
  /** Seconds that the gateway may keep the request open. */
  wait?: number;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export type ReportedEvent = Omit<PromptEvent, "session"> | Omit<CallEvent, "session"> | Omit<ResultEvent, "session">;

/** A decision as the events route gives it. `watch` says how much of a call's result the session needs. */
export type EventReply = Decision & Pick<RefusalFields, "approval" | "approval_status"> & { watch?: Watch };

const VERDICT = /^(?:allow|modify|ask|deny)$/;
/** A gateway that hangs is as good as down. */
const TIMEOUT_SECONDS = 60;
const RETRY_PAUSE_MS = 500;
/** A long wait is made of several requests, since Node's `fetch` gives up after 300 seconds of silence. */
const MAX_REQUEST_WAIT_SECONDS = 120;

/** Short, since reasons quote it. It need only differ from the ids of the session's other calls. */
export function newCallId(): string {
  return crypto.randomUUID().slice(-12);
}

/** A gateway that restarts drops its connections, and a Durable Object that restarts shows as a 503. */
function isTemporary(error: unknown): boolean {
  return error instanceof GatewayError && (error.status ?? 503) >= 500;
}

/** Calls the gateway's own routes. The library, the hooks, the MCP wrapper and the operator's commands all use it. */
export class GatewayClient {
  /** With no slash at the end. */
  readonly url: string;
  readonly #options: GatewayClientOptions;

  constructor(options: GatewayClientOptions) {
    this.url = new URL(options.url).href.replace(/\/$/, "");
    this.#options = options;
  }

  /** Gets a route, or posts `body` to it. Throws a `Refusal` or a `GatewayError` unless it succeeds. */
  async request<Reply>(
    route: string,
    body?: object,
    { wait = 0, headers: extra, signal }: RequestOptions = {},
  ): Promise<{ reply: Reply; headers: HttpReply["headers"] }> {
    const { key, transport = fetchTransport(fetch) } = this.#options;
    const headers: Record<string, string> = {
      authorization: `Bearer ${key}`,
      "content-type": "application/json",
      ...extra,
    };
    if (wait > 0) headers.prefer = `wait=${wait}`;
    const request = {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
      timeoutMs: this.#timeLeft(wait),
      signal,
    };
    const response = await transport(this.url + route, request).catch((cause: unknown) => {
      signal?.throwIfAborted();
      const fault = Object(cause).name === "TimeoutError" ? "did not answer in time" : "cannot be reached";
      throw new GatewayError(`The Trifence gateway at ${this.url} ${fault}.`, undefined, { cause });
    });
    return { reply: this.#readReply(response.status, response.text), headers: response.headers };
  }

  /** The JSON of a successful reply. Throws a `Refusal` or a `GatewayError` for any other. */
  #readReply<Reply>(status: number, text: string): Reply {
    const reply = parseJson(text);
    if (!isObject(reply)) throw this.#unexpected(status);
    if (status >= 200 && status < 300) return reply as Reply;
    if (reply.verdict) throw new Refusal(reply as unknown as RefusalFields);
    if (typeof reply.detail !== "string") throw this.#unexpected(status);
    throw new GatewayError(`The Trifence gateway answered ${status}: ${reply.detail}`, status);
  }

  async openSession(opening: object): Promise<{ id: string; token: string }> {
    const { id, token } = (await this.request<{ id?: string; token?: string }>("/v1/sessions", opening)).reply;
    if (!id || !token) throw this.#unexpected(200);
    return { id, token };
  }

  /** Reports one event and gives its decision. The engine counts a repeated event once, so it is safe to retry. */
  report(session: string, event: ReportedEvent, signal?: AbortSignal): Promise<EventReply> {
    const attempt = async (wait: number): Promise<EventReply> => {
      try {
        return await this.#postEvent(session, event, { wait, signal });
      } catch (error) {
        // Content may be too large or too deep to inspect, and the gateway may hang up before its 413 is read.
        // A result with no content counts as data, which is never less strict.
        const isServerFault = error instanceof GatewayError && (error.status ?? 0) >= 500;
        if (event.type !== "result" || event.content === undefined || isServerFault) throw error;
        return this.#postEvent(session, { ...event, content: undefined }, { wait, signal });
      }
    };
    return this.#retryWithinWait(attempt, (reply) => reply.approval_status === "pending", signal);
  }

  /** The status of one of the session's approvals, once it is answered or `wait` is over. It needs the session token. */
  async awaitApproval(id: string, signal?: AbortSignal): Promise<string> {
    const attempt = async (wait: number): Promise<string> => {
      const route = `/v1/approvals/${encodeURIComponent(id)}`;
      return (await this.request<{ status: string }>(route, undefined, { wait, signal })).reply.status;
    };
    return this.#retryWithinWait(attempt, (status) => status === "pending", signal);
  }

  async #postEvent(session: string, event: ReportedEvent, options: RequestOptions): Promise<EventReply> {
    const route = `/v1/sessions/${encodeURIComponent(session)}/events`;
    // The gateway then puts a held call to a person in time, however slow its reviewer is.
    const timeout = { "trifence-timeout": String(this.#timeLeft(options.wait) / 1000) };
    const body = { ...event, session };
    const { reply, headers } = await this.request<EventReply>(route, body, { ...options, headers: timeout });
    if (!VERDICT.test(reply.verdict)) throw this.#unexpected(200);
    const watch = headers.get("trifence-watch") as Watch | null;
    return watch ? { ...reply, watch } : reply;
  }

  /** Repeats a request while it is pending or the gateway is restarting. `attempt` is given the seconds to wait. */
  async #retryWithinWait<Reply>(
    attempt: (wait: number) => Promise<Reply>,
    isPending: (reply: Reply) => boolean,
    signal: AbortSignal | undefined,
  ): Promise<Reply> {
    const deadline = Date.now() + (this.#options.wait ?? 0) * 1000;
    const secondsLeft = (): number => Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
    for (;;) {
      try {
        const reply = await attempt(Math.min(secondsLeft(), MAX_REQUEST_WAIT_SECONDS));
        if (!isPending(reply) || secondsLeft() === 0) return reply;
      } catch (error) {
        if (!isTemporary(error) || secondsLeft() === 0) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE_MS));
      signal?.throwIfAborted();
    }
  }

  /** In how many milliseconds a request is given up. */
  #timeLeft(wait = 0): number {
    const { deadline } = this.#options;
    return deadline === undefined ? (TIMEOUT_SECONDS + wait) * 1000 : Math.max(0, deadline - Date.now());
  }

  #unexpected(status: number): GatewayError {
    return new GatewayError(`The server at ${this.url} answered ${status}, which is not how Trifence answers.`, status);
  }
}
