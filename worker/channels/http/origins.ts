import type { OriginPattern } from "../../../core/labels/route.ts";

/** IPv4 blocks that are not on the public internet, as an address and a prefix length. */
const RESERVED = Object.entries({
  "0.0.0.0": 8,
  "10.0.0.0": 8,
  "100.64.0.0": 10,
  "127.0.0.0": 8,
  "169.254.0.0": 16,
  "172.16.0.0": 12,
  "192.0.0.0": 24,
  "192.168.0.0": 16,
  "198.18.0.0": 15,
  "224.0.0.0": 3,
}).map(([address, bits]) => ({ start: numberOf(address), size: 2 ** (32 - bits) }));

const LOCAL_NAME = /^[^.]*$|\.(?:localhost|localdomain|local|internal|lan|home\.arpa)$/;
/** Only 2000::/3 is public, less 6to4 and Teredo, which wrap an IPv4 address. */
const PUBLIC_IPV6 = /^\[(?!2002:|2001:0?:)[23][\da-f]{3}:/;

function numberOf(address: string): number {
  return address.split(".").reduce((number, byte) => number * 256 + Number(byte), 0);
}

/** URL parsing has already turned octal, hex, short and full-width spellings of an address into the usual one. */
export function originOf(url: URL): OriginPattern {
  let host = url.hostname;
  while (host.endsWith(".")) host = host.slice(0, -1);
  return { scheme: url.protocol.slice(0, -1), host, port: url.port };
}

/** Whether a host from `originOf` is a loopback, private or link-local address, or a name for one. */
export function isPrivateHost(host: string): boolean {
  if (host.startsWith("[")) return !PUBLIC_IPV6.test(host);
  // A name that ends in a number is no domain, and a resolver may still read it as an address.
  if (!/^\d+(?:\.\d+){3}$/.test(host)) return LOCAL_NAME.test(host) || /\.(?:\d+|0x[\da-f]*)$/.test(host);
  const address = numberOf(host);
  return /\b0\d/.test(host) || RESERVED.some(({ start, size }) => address >= start && address < start + size);
}

function coversHost(pattern: string, host: string): boolean {
  return pattern === host || pattern === "*" || (pattern.startsWith("*.") && host.endsWith(pattern.slice(1)));
}

export function coversOrigin(pattern: OriginPattern, { scheme, host, port }: OriginPattern): boolean {
  return pattern.scheme === scheme && (pattern.port === port || pattern.port === "*") && coversHost(pattern.host, host);
}

const usualPort = (port: string): string => (port === "80" || port === "443" ? "" : port);

/** A site is usually the same over HTTP and HTTPS. */
export function coversSite(pattern: OriginPattern, { host, port }: OriginPattern): boolean {
  return (usualPort(pattern.port) === usualPort(port) || pattern.port === "*") && coversHost(pattern.host, host);
}
