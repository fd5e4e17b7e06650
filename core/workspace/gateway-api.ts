import { UNKNOWN } from "./paths.ts";

const LOOPBACK = /^(?:(?:.+\.)?localhost\.?|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f:]+\])$/;
/** Where a gateway is likely to be, when the session does not say. */
const LIKELY_HOST = /trifence|\.workers\.dev$|^host\.docker\.internal$/;
const OPERATOR_ROUTE = /^\/+v1\/+(?:sessions|approvals)/i;

/** As curl reads it: with no scheme it is http. */
export function toUrl(text: string): URL | undefined {
  const absolute = /^[a-z][a-z\d+.-]*:\/\/|^file:/i.test(text) ? text : `http://${text}`;
  return URL.canParse(absolute) ? new URL(absolute) : undefined;
}

export function isLoopback(url: URL): boolean {
  return LOOPBACK.test(url.hostname);
}

export function decodedPath(url: URL): string {
  return url.pathname.replaceAll(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

/** Whether a URL is one of the gateway's routes for its operator and harness. `gateway` is its address, if known. */
export function isGatewayApi(text: string, gateway: unknown): boolean {
  if (text.includes(UNKNOWN)) return /\/v1\/(?:sessions|approvals)/i.test(text);
  const url = toUrl(text);
  if (!url) return false;
  const own = typeof gateway === "string" ? toUrl(gateway) : undefined;
  if (!own) return OPERATOR_ROUTE.test(decodedPath(url)) && (isLoopback(url) || LIKELY_HOST.test(url.hostname));
  const path = decodedPath(url);
  const route = path.startsWith(own.pathname) ? path.slice(own.pathname.length) : path;
  const isOwnHost = url.hostname.replace(/\.$/, "") === own.hostname || (isLoopback(url) && isLoopback(own));
  return isOwnHost && url.port === own.port && /^\/*(?:v1|console)(?:\/|$)/i.test(route);
}
