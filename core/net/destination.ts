import addresses from "email-addresses";
import { toNfc } from "../unicode.ts";
import { getOrigin } from "./origin.ts";
import { URL_SCHEME, normaliseHost, parseUrl } from "./url.ts";

/** Where a call sends, in one spelling. `text` is equal for two destinations exactly when they are the same place. */
export type Destination =
  | { kind: "address"; text: string; local: string; host: string }
  | { kind: "url"; text: string; scheme: string; host: string; port: string; path: string; fragment: string }
  /** An account number, a channel, an id: anything that is neither of the above, compared as written. */
  | { kind: "name"; text: string }
  /** It looks like an address or a URL but does not parse, or servers could read it in two ways. */
  | { kind: "unreadable"; text: string };

const MAX_ADDRESS_LIST_LENGTH = 8192;
export const PLAIN_ADDRESS = /^[\w+'-]+(?:\.[\w+'-]+)*@[a-z\d-]+(?:\.[a-z\d-]+)*$/i;
/** Without quotes, `%` and `!`, which tell some mail servers to relay to another address. */
const LOCAL_PART = /^[^\s"%!@\\,;<>()]+$/;
const HOST_AND_PATH = /^(?:[\p{L}\p{N}-]+\.)+\p{L}[\p{L}\p{N}-]+\.?(?::\d+)?(?:[/?#]|$)/u;
/** A server that decodes the path before it resolves dot segments would leave the prefix that was compared. */
const HIDDEN_TRAVERSAL = /(?:^|\/|%2f|%5c|%25)(?:\.|%2e|%252e){2}(?:$|\/|;|%)/i;
const PARENT_SEGMENT = /\/(?:\.|%2e){2}(?:\/|$)/i;

function createAddress(local: string, host: string): Destination {
  // Only ASCII is folded: lower-casing the Kelvin sign would make it a "k".
  const folded = local.replaceAll(/[A-Z]+/g, (letters) => letters.toLowerCase());
  return { kind: "address", text: `${folded}@${host}`, local: folded, host };
}

function parseAddresses(text: string): Destination[] {
  if (PLAIN_ADDRESS.test(text)) {
    const at = text.indexOf("@");
    return [createAddress(text.slice(0, at), text.slice(at + 1).toLowerCase())];
  }
  const entries = text.split(/[,;]/).flatMap((entry) => entry.trim() || []);
  if (entries.length > 0 && !/[\r\n]/.test(text) && entries.every((entry) => PLAIN_ADDRESS.test(entry)))
    return entries.flatMap(parseAddresses);
  const unreadable: Destination = { kind: "unreadable", text };
  // The parser backtracks on nested comments and runs of quotes, which no real recipient has.
  if (text.length > MAX_ADDRESS_LIST_LENGTH || /[\r\n]|\([^)]*\(|"""/.test(text)) return [unreadable];
  const list = addresses.parseAddressList({ input: text, rfc6532: true });
  if (!list) return [unreadable];
  const mailboxes = list.flatMap((entry) => (entry.type === "group" ? entry.addresses : [entry]));
  const found = mailboxes.map(({ local, domain }) => {
    const host = normaliseHost(domain);
    return host && LOCAL_PART.test(local) ? createAddress(local, host) : unreadable;
  });
  // A sloppier parser at the far end could take an address in a name or comment for a recipient.
  const named = mailboxes.filter((box) => box.name?.toLowerCase() === box.address.toLowerCase()).length;
  return text.split("@").length - 1 === found.length + named ? found : [unreadable];
}

export function parseUrlDestination(text: string): Destination {
  const url = parseUrl(URL_SCHEME.test(text) ? text : `https://${text.replace(/^\/\//, "")}`);
  // oxlint-disable-next-line no-control-regex
  if (!url || /[\x00-\x20\\]/.test(text)) return { kind: "unreadable", text };
  if (url.username || url.password || HIDDEN_TRAVERSAL.test(url.pathname)) return { kind: "unreadable", text };
  const { scheme, host } = getOrigin(url);
  const path = (url.pathname || "/") + url.search;
  // Some clients send `/data/../page` as it is, so it is not the `/page` that somebody vouched for.
  const written = /^(?:[^/?#]*\/\/)?[^/?#]*([^?#]*)/.exec(text)?.[1] ?? "";
  const sent = PARENT_SEGMENT.test(written) ? written + url.search : path;
  return {
    kind: "url",
    text: `${scheme}://${host}${url.port && ":"}${url.port}${sent}${url.hash}`,
    scheme,
    host,
    port: url.port,
    path,
    fragment: url.hash,
  };
}

/** One argument can name several: `a@x.example, Bo <b@y.example>`. A blank one names none. */
export function parseDestinations(value: unknown): Destination[] {
  if (value === null || value === undefined) return [];
  if (typeof value === "number") return [{ kind: "name", text: String(value) }];
  if (typeof value !== "string") return [{ kind: "unreadable", text: JSON.stringify(value) }];
  const text = toNfc(value.trim());
  if (text === "") return [];
  if (URL_SCHEME.test(text)) return [parseUrlDestination(text)];
  if (text.includes("@", 1) && !/^[^@]*\//.test(text)) return parseAddresses(text.replace(/^mailto:(?=[^?]*$)/i, ""));
  if (HOST_AND_PATH.test(text) || text.startsWith("//")) return [parseUrlDestination(text)];
  return [{ kind: /[,;\r\n]|:\/\/|.@/.test(text) ? "unreadable" : "name", text }];
}
