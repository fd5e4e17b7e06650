import { isObject } from "../../../core/index.ts";
import { Problem } from "../../problem.ts";
import type { Gate } from "../gate.ts";
import { formBody, jsonBody, type Body, type Field } from "./body.ts";
import { rewriteJson } from "./json.ts";
import { isCredentialHeader, parseWebUrl, takeLogin, withoutHeaders, type Outgoing } from "./outgoing.ts";
import { percentDecode } from "./spellings.ts";

/** An API that the gateway holds the credentials for. */
export interface Upstream {
  origin: string;
  /** The origin and path under which the credentials are sent, with no final slash. */
  base: string;
  headers: Record<string, string>;
  /** The query of its `url`, which some APIs take their key in. */
  query: URLSearchParams;
  secrets: string[];
}

interface Settings {
  url: string;
  headers?: Record<string, string>;
}

const CREDENTIAL_FIELD = /^(?:(?:access|auth|oauth|private|api)[-_]?token|api[-_]?key|client[-_]?secret)$/i;

/** What follows the scheme's name, and for a login its parts too. */
function secretsInHeader(value: string): string[] {
  const credential = value.replace(/^[A-Za-z-]+ +/, "");
  if (!/^basic +(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i.test(value)) return [credential];
  const [, user = "", password] = /^([^:]*):?(.*)/.exec(atob(credential)) ?? [];
  return [credential, password || user];
}

export function compileUpstream(name: string, settings: Settings, gate: Gate): Upstream {
  const url = parseWebUrl(gate.expand(settings.url));
  if (!url) throw new Problem(500, `The url of the upstream "${name}" is not an HTTP or HTTPS URL.`);
  const headers = takeLogin(url);
  for (const [header, value] of Object.entries(settings.headers ?? {})) {
    headers[header.toLowerCase()] = gate.expand(value).trim();
  }
  // A variable that gives the origin is an address, and replies may show it.
  const templates = [settings.url.replace(/^(?:\w+:\/\/)?[^/?]*/, ""), ...Object.values(settings.headers ?? {})];
  const secrets = [
    ...(templates.join(" ").match(/\$\{\w+\}/g) ?? []).map((variable) => gate.expand(variable).trim()),
    ...Object.entries(headers).flatMap(([header, value]) => (isCredentialHeader(header) ? secretsInHeader(value) : [])),
    ...[...url.searchParams].flatMap(([field, value]) => (isCredentialHeader(field) ? [value] : [])),
  ];
  const { origin, pathname } = url;
  return { origin, base: origin + pathname.replace(/\/$/, ""), headers, query: url.searchParams, secrets };
}

export function isUnder(base: string, url: URL): boolean {
  return `${url.origin}${url.pathname}/`.startsWith(`${base}/`);
}

function withoutFields(body: Body | undefined, drops: (name: string) => boolean): Body | undefined {
  if (body?.kind === "json" && isObject(body.value)) {
    // In JSON, `token` is more often what the call is about than who makes it.
    const kept = Object.entries(body.value).filter(([name]) => !CREDENTIAL_FIELD.test(name));
    if (kept.length < Object.keys(body.value).length) return jsonBody(rewriteJson(body.text, Object.fromEntries(kept)));
  }
  if (body?.kind !== "form" && body?.kind !== "multipart") return body;
  const fields: Field[] = body.fields.filter(([name]) => !drops(name));
  if (fields.length === body.fields.length) return body;
  return body.kind === "form" ? formBody(fields) : { kind: "multipart", fields };
}

/** With a key of its own, an agent could put data in an outsider's account at an allowed API. */
export function withoutAgentCredentials(request: Outgoing, upstream?: Upstream): Outgoing {
  const drops = (name: string): boolean =>
    name === "token" || CREDENTIAL_FIELD.test(name) || !!upstream?.query.has(name);
  let { url } = request;
  if (url.search) {
    url = new URL(url);
    const pairs = url.search.slice(1).split("&");
    url.search = pairs.filter((pair) => !drops(percentDecode(pair.split("=", 1)[0] as string))).join("&");
  }
  const headers = withoutHeaders(
    request.headers,
    (name) => isCredentialHeader(name) || Object.hasOwn(upstream?.headers ?? {}, name.replaceAll("_", "-")),
  );
  return { method: request.method, url, headers, body: withoutFields(request.body, drops) };
}

export function withCredentials(request: Outgoing, { headers, query }: Upstream): Outgoing {
  const url = query.size === 0 ? request.url : new URL(request.url);
  if (query.size > 0) url.search += `${url.search && "&"}${query.toString()}`;
  return { ...request, url, headers: { ...request.headers, ...headers } };
}
