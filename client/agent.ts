import { isObject, parseJson } from "../core/json.ts";
import { Refusal } from "./errors.ts";
import { GatewayClient } from "./gateway.ts";
import { fetchTransport, type Fetch } from "./transport.ts";

export interface ConnectionOptions {
  /** Where the gateway runs, such as `http://127.0.0.1:8787`, with any path that it is mounted under. */
  url: string | URL;
  /** Seconds to wait while a person decides, or while the gateway restarts. Default: 0, so a held call is refused at once. */
  wait?: number;
  /** How to reach the gateway, in place of the global `fetch`: a function like it, or a Worker's service binding. */
  fetch?: Fetch | { fetch: Fetch };
}

export interface AgentOptions extends ConnectionOptions {
  /** The session token. */
  token: string;
}

export interface Email {
  to: string | string[];
  cc?: string | string[];
  bcc?: string | string[];
  reply_to?: string | string[];
  subject: string;
  text?: string;
  html?: string;
  /** `content` is base64. */
  attachments?: { filename: string; content: string; content_type?: string }[];
}

function resolveFetch({ fetch: given }: ConnectionOptions): Fetch {
  // A service binding is callable too, as an RPC stub, so its method is looked for first.
  return (url, init) => (given && "fetch" in given ? given.fetch(url, init) : (given ?? fetch)(url, init));
}

export function createClient(options: ConnectionOptions, key: string): GatewayClient {
  return new GatewayClient({
    url: options.url,
    wait: options.wait,
    key,
    transport: fetchTransport(resolveFetch(options)),
  });
}

const resumeRoute = (approval: string): string => `/v1/approvals/${encodeURIComponent(approval)}/resume`;

/** The id of the approval that a channel's reply is waiting for, if any. */
async function findPendingApproval(response: Response): Promise<string | undefined> {
  if (response.status !== 403 || response.headers.get("content-type") !== "application/problem+json") return undefined;
  const problem: unknown = parseJson(await response.clone().text());
  return isObject(problem) && problem.approval_status === "pending" ? String(problem.approval) : undefined;
}

/**
 * All that a session token can do. It holds no key, so code that the model steers may have it.
 *
 * A request that a restart cuts off may have gone out, so it cannot be repeated. A question about its approval can be.
 * So with `wait`, a held request is refused at once, its approval is awaited, and then it is resumed.
 */
export class Agent {
  readonly token: string;
  readonly #client: GatewayClient;
  readonly #fetch: Fetch;
  readonly #waits: boolean;

  constructor(options: AgentOptions) {
    this.token = options.token;
    this.#client = createClient(options, options.token);
    this.#fetch = resolveFetch(options);
    this.#waits = Boolean(options.wait);
  }

  /** `fetch`, through the gateway. A refusal is a 403 reply with the decision's fields. */
  readonly fetch = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const request = new Request(input, init);
    const { url, method, headers, signal } = request;
    // The gateway reads a whole body before it judges it, so there is nothing to gain by streaming one.
    const body = request.body && (await request.arrayBuffer());
    const response = await this.#send(`/http/${url}`, { ...init, method, headers, body, signal });
    const approval = this.#waits ? await findPendingApproval(response) : undefined;
    if (approval === undefined || (await this.#client.awaitApproval(approval, signal)) === "pending") return response;
    return this.#send(resumeRoute(approval), { method: "POST", signal });
  };

  /** Throws a `Refusal` unless the mail was sent. Mail with one `idempotencyKey` is sent once. */
  async sendEmail(email: Email, { idempotencyKey }: { idempotencyKey?: string } = {}): Promise<{ id: string }> {
    const headers = idempotencyKey === undefined ? undefined : { "idempotency-key": idempotencyKey };
    try {
      return (await this.#client.request<{ id: string }>("/emails", email, { headers })).reply;
    } catch (error) {
      if (!this.#waits || !(error instanceof Refusal) || error.approvalStatus !== "pending") throw error;
      const approval = error.approval as string;
      if ((await this.#client.awaitApproval(approval)) === "pending") throw error;
      return (await this.#client.request<{ id: string }>(resumeRoute(approval), {})).reply;
    }
  }

  /** Sends a held request or mail exactly as a person approved it, and gives the reply that it would have had. */
  async resume(approval: string): Promise<Response> {
    if (this.#waits) await this.#client.awaitApproval(approval);
    return this.#send(resumeRoute(approval), { method: "POST" });
  }

  #send(route: string, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers);
    // Not `Authorization`, which may hold a credential for the upstream server.
    headers.set("trifence-token", this.token);
    // Following a redirect from here would bypass the gateway.
    return this.#fetch(this.#client.url + route, { ...init, headers, redirect: "manual" });
  }
}
