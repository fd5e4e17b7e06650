import { readBytes } from "../body.ts";
import { takeApiKeys } from "../auth/api-keys.ts";
import { identifyKey } from "../auth/keys.ts";
import { checkSessionName } from "../session/index.ts";
import { fingerprint, takeToken } from "../auth/tokens.ts";
import { findConsole, type Context } from "../env.ts";
import { dropWait, parseWait } from "../prefer.ts";
import { Problem, toProblem } from "../problem.ts";
import type { Incoming } from "./gate.ts";
import { SessionGate } from "./session-gate.ts";

const MAX_KNOWN = 20_000;

const SESSION_HEADER = "trifence-session";
/** Claude Code and Codex name their own sessions. These headers are also forwarded. */
const AGENT_SESSION_HEADERS = ["x-claude-code-session-id", "session-id", "session_id"];

type Serve = (request: Incoming, gate: SessionGate) => Response | Promise<Response>;

/**
 * The tokens that this isolate has verified, and the ids of the named sessions that it has opened.
 * Whether a session is still alive is asked on every request.
 */
const known = new Set<string>();

export function remember(tokenOrId: string): void {
  if (known.size === MAX_KNOWN) known.clear();
  known.add(tokenOrId);
}

function toIncoming(original: Request, url: string, headers: Map<string, string>): Incoming {
  dropWait(headers);
  const { method } = original;
  const hasBody = Boolean(original.body) && headers.get("content-length") !== "0";
  if (hasBody && (method === "GET" || method === "HEAD")) {
    throw new Problem(400, `A ${method} request cannot have a body. Use the query, or POST.`);
  }
  return { method, url, headers, hasBody, bytes: () => readBytes(original) };
}

async function serveIfAlive(request: Incoming, gate: SessionGate, serve: Serve): Promise<Response> {
  let response: Response;
  try {
    response = await serve(request, gate);
  } catch (error) {
    const { status, message: detail } = toProblem(error, () => undefined);
    await gate.recordDelivery({ failed: true, status, detail });
    throw error;
  }
  await gate.recordDelivery({ failed: response.status >= 400, status: response.status });
  await gate.confirmAlive();
  return response;
}

/** Serves one request that bears a session token. `serve` is given the request without it. */
export async function asAgent(
  original: Request,
  context: Context,
  serve: Serve,
  { token, url, headers } = takeToken(original),
): Promise<Response> {
  if (!token) {
    throw new Problem(401, 'This route needs a session token from POST /v1/sessions, as "Authorization: Bearer".');
  }
  headers.delete(SESSION_HEADER);
  const request = toIncoming(original, url, headers);
  try {
    const gate = new SessionGate(context, { session: token.session, token }, request, parseWait(original));
    if (!known.has(token.text)) {
      await gate.confirmAlive(fingerprint(token));
      remember(token.text);
    }
    return await serveIfAlive(request, gate, serve);
  } catch (error) {
    if (!(error instanceof Problem && error.fields.session_status)) throw error;
    known.delete(token.text);
    throw new Problem(401, `The session token is not valid. ${error.message}`, error.fields);
  }
}

/** As `asAgent`, but the request may instead bear the harness key and name its session, which opens on first use. */
export async function asAgentOrNamed(original: Request, context: Context, serve: Serve): Promise<Response> {
  const taken = takeToken(original);
  if (taken.token) return asAgent(original, context, serve, taken);
  const { keys, url, headers } = takeApiKeys(original);
  if (!keys.some((key) => identifyKey("harness", key, original, context))) {
    throw new Problem(
      401,
      `As the API key, give a session token, or the harness key with the header ${SESSION_HEADER}.`,
    );
  }
  const name = [SESSION_HEADER, ...AGENT_SESSION_HEADERS].map((header) => headers.get(header)).find(Boolean);
  if (!name) throw new Problem(400, `Name the session in the header ${SESSION_HEADER}, or use a session token.`);
  checkSessionName(name, SESSION_HEADER);
  headers.delete(SESSION_HEADER);
  const request = toIncoming(original, url, headers);
  const session = context.env.TRIFENCE_SESSIONS.idFromName(`session ${name}`).toString();
  const gate = new SessionGate(context, { session }, request, parseWait(original));
  if (!known.has(session)) {
    const console = findConsole(original, context);
    await gate.remote.run("open", { event: { type: "session", session }, name, isNamed: true, console });
    remember(session);
  }
  return serveIfAlive(request, gate, serve);
}
