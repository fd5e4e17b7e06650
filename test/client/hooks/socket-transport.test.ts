import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { keepConnection, socketTransport } from "../../../client/hooks/socket-transport.ts";
import { startHttpServer } from "../../support/servers.ts";

const TEXT = `é\r\n0\r\n\r\n${"€".repeat(100_000)}`;

async function post(answer) {
  const server = await startHttpServer(answer);
  onTestFinished(() => server.close());
  const request = { method: "POST", headers: { "x-sent": "yes" }, body: TEXT, timeoutMs: 30_000 };
  return socketTransport(`${server.url}/base/v1?a=1`, request);
}

test.each([
  ["with its length", ({ body }, response) => response.end(body)],
  [
    "in chunks that split a character",
    async ({ bytes }, response) => {
      response.write(bytes.subarray(0, 1));
      await sleep(20);
      return response.end(bytes.subarray(1));
    },
  ],
])("a reply that comes %s is read whole", async (_name, answer) => {
  const reply = await post((request, response) => {
    response.statusCode = 201;
    return answer(request, response.setHeader("X-Got", `${request.url} ${request.headers["x-sent"]}`));
  });
  expect([reply.status, reply.headers.get("x-got"), reply.headers.get("got")]).toEqual([201, "/base/v1?a=1 yes", null]);
  expect(reply.text === TEXT).toBe(true);
});

test.each([{}, { "content-length": 99 }])("a reply that breaks off is an error (%j)", async (headers) => {
  const breaking = post((_request, response) => {
    response.writeHead(200, headers).write("{}", () => response.destroy());
  });
  await expect(breaking).rejects.toThrow(/before the reply was whole|ECONNRESET/);
});

test.each([true, false])("a kept connection carries the next request only if it is open (open: %s)", async (isOpen) => {
  const server = await startHttpServer((_request, response) => response.end(String(response.socket.remotePort)));
  onTestFinished(() => server.close());
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
  await once(socket, "connect");
  const port = String(socket.localPort);
  keepConnection(server.url, socket);
  if (!isOpen) await once(socket.end(), "close");
  const reply = await socketTransport(server.url, { method: "GET", headers: {}, timeoutMs: 30_000 });
  expect([reply.status, reply.text === port]).toEqual([200, isOpen]);
});

test("a server that never answers is a time-out", async () => {
  const server = await startHttpServer(() => undefined);
  onTestFinished(() => server.close());
  const silent = socketTransport(server.url, { method: "GET", headers: {}, timeoutMs: 50 });
  await expect(silent).rejects.toMatchObject({ name: "TimeoutError" });
});
