import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";

/**
 * A loopback HTTP server. `requests` gets `{ method, url, headers, body, bytes }` for each request.
 * `answer(request, response)` gives text, a value to send as JSON, or nothing if it uses Node's `response` itself.
 */
export async function startHttpServer(answer: (request, response) => unknown = () => "ok") {
  const requests: { method: string; url: string; headers; body: string; bytes: Buffer }[] = [];
  async function serve(incoming, response) {
    const bytes = await buffer(incoming).catch(() => Buffer.alloc(0));
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: bytes.toString(), bytes };
    requests.push(request);
    const reply = await answer(request, response);
    if (reply === undefined || reply === response) return;
    const isText = typeof reply === "string";
    if (!response.hasHeader("content-type")) {
      response.setHeader("content-type", isText ? "text/plain; charset=utf-8" : "application/json");
    }
    response.end(isText ? reply : JSON.stringify(reply));
  }
  const server = createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  async function close() {
    server.close();
    server.closeAllConnections();
    await once(server, "close");
  }
  return { url: `http://127.0.0.1:${port}`, port, requests, close };
}

/**
 * A loopback SMTP server. `mails` gets `{ from, to, user, secure, raw, parsed }` for each mail: `from` and `to` are
 * the envelope's, and `parsed` is mailparser's. `options` are smtp-server's; by default there is no TLS and no login.
 */
export async function startSmtpServer(options = {}) {
  const mails: { from: string; to: string[]; user?: string; secure: boolean; raw: string; parsed }[] = [];
  async function keep(stream, { envelope, user, secure }) {
    const raw = await buffer(stream);
    const to = envelope.rcptTo.map(({ address }) => address);
    const parsed = await simpleParser(raw);
    mails.push({ from: envelope.mailFrom.address, to, user, secure, raw: raw.toString(), parsed });
  }
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 50,
    onData: (stream, session, done) => void keep(stream, session).then(() => done(), done),
    ...options,
  });
  // A client that hangs up is no fault of the server's.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address();
  const close = () => new Promise((done) => server.close(done));
  return { url: `${options.secure ? "smtps" : "smtp"}://127.0.0.1:${port}`, port, mails, close };
}
