const HOST = /^[\p{L}\p{N}\p{M}_.-]+$/u;
export const URL_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;

const utf8 = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });

/** Undefined if the text is not a URL. */
export function parseUrl(text: string, base?: URL): URL | undefined {
  return URL.parse(text, base?.href) ?? undefined;
}

/** Parses a URL as curl does: text without a scheme is an HTTP URL. */
export function parseLooseUrl(text: string): URL | undefined {
  return parseUrl(URL_SCHEME.test(text) || /^file:/i.test(text) ? text : `http://${text}`);
}

/** An HTTP or HTTPS URL as it is requested: no fragment, and no final dot on the host. Undefined for anything else. */
export function parseWebUrl(text: string, base?: URL): URL | undefined {
  const url = parseUrl(text, base);
  if (url?.protocol !== "https:" && url?.protocol !== "http:") return undefined;
  if (url.hostname.endsWith(".")) url.hostname = canonicalHost(url);
  if (text.includes("#")) url.hash = "";
  return url;
}

/** A URL's host without final dots. Parsing has already rewritten octal, hex, short and full-width IP addresses. */
export function canonicalHost({ hostname }: URL): string {
  let end = hostname.length;
  while (hostname[end - 1] === ".") end--;
  return hostname.slice(0, end).toLowerCase();
}

/** A host name as DNS sees it: lower case, in punycode, with no final dot. Undefined if it is not a host name. */
export function normaliseHost(host: string): string | undefined {
  const url = HOST.test(host) ? parseUrl(`http://${host}`) : undefined;
  return url && canonicalHost(url);
}

/** Unlike `decodeURIComponent`, this accepts a stray `%` or a broken sequence, as servers do. */
export function percentDecode(text: string): string {
  if (!text.includes("%")) return text;
  return text.replaceAll(/(?:%[\da-f]{2})+/gi, (run) =>
    utf8.decode(Uint8Array.from(run.slice(1).split("%"), (hex) => Number.parseInt(hex, 16))),
  );
}
