import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { Client } from "@modelcontextprotocol/client";
import {
  WebStandardStreamableHTTPServerTransport,
  createMcpHandler,
  isLegacyRequest,
} from "@modelcontextprotocol/server";
import { officeServer } from "./mcp-server.ts";
import { startHttpServer } from "./servers.ts";

export const REVISIONS = ["2026-07-28", "2025-11-25", "2025-06-18"];

/** The office server over Streamable HTTP: stateless for the newest revision, with sessions for the earlier ones. */
export async function startMcpServer() {
  const sent = [];
  const servers = [];
  const create = () => servers[servers.push(officeServer((value) => sent.push(value))) - 1];
  const stateless = createMcpHandler(create, { legacy: "reject" });
  const transports = new Map();

  async function answer(request) {
    if (!(await isLegacyRequest(request))) return stateless.fetch(request);
    let transport = transports.get(request.headers.get("mcp-session-id"));
    if (!transport) {
      transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void transports.set(id, transport),
      });
      await create().connect(transport);
    }
    return transport.handleRequest(request);
  }

  const http = await startHttpServer(async ({ method, url, headers, body }, response) => {
    const reply = await answer(new Request(http.url + url, { method, headers, body: body || undefined }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    if (!reply.body) return void response.end();
    const stream = Readable.fromWeb(reply.body);
    stream.pipe(response).on("close", () => stream.destroy());
  });
  return { ...http, sent, servers, notify: stateless.notify };
}

/** The official client on one revision. It gives `answer` to a server that asks its model or its user. */
export async function connectClient(transport, revision, answer = "Nothing much.") {
  const isNewest = revision === REVISIONS[0];
  const client = new Client(
    { name: "test", version: "1.0.0" },
    {
      capabilities: { sampling: {}, elicitation: { form: {} } },
      ...(isNewest ? { versionNegotiation: { mode: { pin: revision } } } : { supportedProtocolVersions: [revision] }),
    },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { note: answer } }));
  client.setRequestHandler("sampling/createMessage", () => ({
    role: "assistant",
    model: "scripted",
    content: { type: "text", text: answer },
  }));
  await client.connect(transport);
  return client;
}
