import { Problem } from "../../problem.ts";
import { takeLogin, type Secrets } from "../../upstream/index.ts";
import { isCredentialHeader, withoutHeaders, type OutgoingRequest } from "./outgoing.ts";
import { parseWebUrl, percentDecode } from "../../../core/net/index.ts";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export function isRedirect({ status, headers }: Response): boolean {
  return REDIRECTS.has(status) && headers.has("location");
}

/** The request that a redirect asks for, by the rules that browsers follow. */
export function followRedirect(
  request: OutgoingRequest,
  { status, headers: replied }: Response,
  secrets: Secrets,
): OutgoingRequest {
  const { host, origin } = request.url;
  const url = parseWebUrl(replied.get("location") ?? "", request.url);
  if (!url) throw new Problem(502, `${host} redirected to something that is not an HTTP or HTTPS URL.`);
  const staysHome = url.origin === origin;
  if (!staysHome && [url.href, percentDecode(url.href)].some((text) => secrets.conceal(text) !== text)) {
    throw new Problem(502, `${host} redirected to another origin with the gateway's credentials in the URL.`);
  }
  const becomesGet = status === 303 ? request.method !== "HEAD" : status < 303 && request.method === "POST";
  const headers = withoutHeaders(
    request.headers,
    (name) => (!staysHome && isCredentialHeader(name)) || (becomesGet && name.startsWith("content-")),
  );
  return {
    method: becomesGet ? "GET" : request.method,
    url,
    headers: { ...headers, ...takeLogin(url) },
    body: becomesGet ? undefined : request.body,
  };
}
