// A host waits for a new hook process before and after every tool call. Setting up `fetch` would double that wait, and
// node:http adds a fifth to it, so the hook writes its few small requests straight to a socket.
import type { Socket } from "node:net";
import type { HttpReply, Transport } from "../transport.ts";

const END_OF_HEAD = "\r\n\r\n";

/** The connection that showed the gateway to be running. The next request to that origin uses it. */
let spare: { origin: string; socket: Socket } | undefined;

export function keepConnection(origin: string, socket: Socket): void {
  spare = { origin, socket: socket.unref() };
}

function takeConnection(url: URL): Socket {
  const kept = spare;
  spare = undefined;
  return kept?.origin === url.origin && kept.socket.writable ? kept.socket.ref() : openSocket(url);
}

function openSocket({ protocol, hostname, port }: URL): Socket {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (protocol !== "https:") return process.getBuiltinModule("node:net").connect(Number(port || 80), host);
  const servername = process.getBuiltinModule("node:net").isIP(host) ? undefined : host;
  return process.getBuiltinModule("node:tls").connect({ host, servername, port: Number(port || 443) });
}

/** The body of a reply that is sent in chunks, or undefined while some have yet to arrive. */
function joinChunks(bytes: Buffer): Buffer | undefined {
  const chunks: Buffer[] = [];
  for (let start = 0, end; (end = bytes.indexOf("\r\n", start)) >= 0; ) {
    const size = Number.parseInt(bytes.toString("latin1", start, end), 16);
    if (size === 0) return Buffer.concat(chunks);
    if (!(size > 0)) break;
    chunks.push(bytes.subarray(end + 2, end + 2 + size));
    start = end + size + 4;
  }
  return undefined;
}

/** Undefined while more is to come. */
function parseReply(bytes: Buffer, hasEnded: boolean): HttpReply | undefined {
  const headLength = bytes.indexOf(END_OF_HEAD);
  if (headLength < 0) return undefined;
  const head = bytes.toString("latin1", 0, headLength);
  const get = (name: string): string | null => new RegExp(`^${name}:(.*)`, "im").exec(head)?.[1]?.trim() ?? null;
  const rest = bytes.subarray(headLength + END_OF_HEAD.length);
  const length = get("content-length");
  const isWhole = length === null ? hasEnded : rest.length >= Number(length);
  const body = get("transfer-encoding") ? joinChunks(rest) : isWhole ? rest : undefined;
  return body && { status: Number(head.split(" ", 2)[1]), headers: { get }, text: body.toString() };
}

/** One HTTP/1.1 request on a connection of its own. */
export const socketTransport: Transport = (address, { method, headers, body = "", timeoutMs }) => {
  const url = new URL(address);
  const fields = { ...headers, host: url.host, connection: "close", "content-length": Buffer.byteLength(body) };
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}`);
  const socket = takeConnection(url);
  socket.write([`${method} ${url.pathname}${url.search} HTTP/1.1`, ...lines].join("\r\n") + END_OF_HEAD + body);
  setTimeout(() => socket.destroy(new DOMException("The reply took too long.", "TimeoutError")), timeoutMs).unref();
  return new Promise((resolve, reject) => {
    const received: Buffer[] = [];
    const settle = (hasEnded: boolean): void => {
      const reply = parseReply(Buffer.concat(received), hasEnded);
      if (reply) {
        // Closing it sets up `process.stderr`, which is slow, so that is left to the server if the request is all out.
        if (socket.writableLength === 0) socket.unref();
        else socket.destroy();
        resolve(reply);
      } else if (hasEnded) socket.destroy(new Error("The connection closed before the reply was whole."));
    };
    socket.on("data", (chunk: Buffer) => received.push(chunk) && settle(false));
    socket.on("end", () => settle(true)).on("error", reject);
  });
};
