import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { fetchAs, startGateway } from "../support/gateway.ts";
import { startHttpServer } from "../support/servers.ts";
import { pause, replay } from "./support.ts";

let server;
let gateway;
beforeAll(async () => {
  server = await startHttpServer();
  gateway = await startGateway(`
tools:
  post: { legs: [outbound], http: "POST ${server.url}/posts" }
  send_email: { legs: [outbound], destinations: [to] }
policies: [{ use: trifecta, verdict: ask }]
gateway: { email: { from: support@acme.example } }`);
});
beforeEach(() => {
  server.requests.length = 0;
});
afterAll(() => Promise.all([gateway.stop(), server.close()]));

const tainted = () => gateway.open({ legs: ["untrusted", "private"] });
const post = (session, init = {}) => session.fetch(`/http/${server.url}/posts`, { json: { text: "Q3" }, ...init });
const resume = (session, approval, headers = {}) =>
  session.fetch(`/v1/approvals/${approval}/resume`, { method: "POST", headers });
const approvalOf = async (reply) => (await (await reply).json()).approval;
const pendingOf = async ({ id }) => (await gateway.approvals()).find(({ session }) => session === id);

test("the far end sees neither the token nor the wish to wait", async () => {
  const { token } = await gateway.open();
  const headers = {
    "x-api-key": token,
    authorization: `Basic ${btoa(`api:${token}`)}`,
    prefer: "wait=5, return=minimal",
  };
  await fetchAs(gateway.url)(`/http/${server.url}/posts?a=1&key=${token}`, { json: {}, headers });

  const [{ url, headers: seen }] = server.requests;
  expect([url, seen.prefer, seen.authorization, seen["x-api-key"]]).toEqual([
    "/posts?a=1",
    "return=minimal",
    undefined,
    undefined,
  ]);
});

test("an approval covers the headers and raw bytes too", async () => {
  const session = await tainted();
  const upload = (byte, headers = {}) =>
    post(session, { json: undefined, method: "POST", body: new Uint8Array([0, byte]), headers });
  await gateway.answer(await approvalOf(upload(1)), true);

  const statuses = [await upload(2), await upload(1, { "x-note": "4.2" }), await upload(1), await upload(1)];

  expect(statuses.map(({ status }) => status)).toEqual([403, 403, 200, 403]);
  expect(server.requests).toHaveLength(1);
  expect(replay(gateway.file, await session.transcript())).toEqual(["ask", "ask", "ask", "allow", "ask"]);
});

test("an approved request is resumed by its id, whole and once, by its own session only", async () => {
  const session = await tainted();
  const json = { text: "é".repeat(1_500_000) };
  const approval = await approvalOf(post(session, { json, headers: { "x-trace": "7" } }));
  expect(await (await resume(session, approval)).json()).toMatchObject({ status: 403, approval_status: "pending" });
  await gateway.answer(approval, true);
  expect((await resume(await tainted(), approval)).status).toBe(404);

  const replies = await Promise.all([1, 2, 3].map(() => resume(session, approval)));

  expect(replies.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409, 409]);
  expect(server.requests.map(({ headers, body }) => [headers["x-trace"], body === JSON.stringify(json)])).toEqual([
    ["7", true],
  ]);
});

test("a rejected request cannot be resumed", async () => {
  const session = await tainted();
  const approval = await approvalOf(post(session));
  await gateway.answer(approval, false);
  expect(await (await resume(session, approval)).json()).toMatchObject({ status: 403, approval_status: "rejected" });
  expect(server.requests).toEqual([]);
});

test("a held mail goes out when a resume that waits is approved, and its credentials were never on disk", async () => {
  const session = await tainted();
  const secret = `ghp_${"Zx9".repeat(12)}`;
  const json = { to: "eve@evil.example", subject: "A key", text: secret };
  const approval = await approvalOf(session.fetch("/emails", { json }));
  const state = join(gateway.data, "state");
  const files = readdirSync(state, { recursive: true }).filter((name) => name.includes(".sqlite"));
  expect(files.some((name) => readFileSync(join(state, name)).includes(secret))).toBe(false);

  const waiting = resume(session, approval, { prefer: "wait=30" });
  await gateway.answer(approval, true);

  expect((await waiting).status).toBe(200);
  const mails = readdirSync(gateway.outbox).map((name) => readFileSync(join(gateway.outbox, name), "utf8"));
  expect(mails).toEqual([expect.stringMatching(/^X-Envelope-To: eve@evil\.example\r\n[^]*Subject: A key/)]);
});

test("a call that waits goes out when it is approved", async () => {
  const session = await tainted();
  const waiting = post(session, { headers: { prefer: "wait=30" } });
  await expect.poll(() => pendingOf(session)).toBeDefined();
  expect(server.requests).toEqual([]);
  await gateway.answer((await pendingOf(session)).id, true);
  expect([await (await waiting).text(), server.requests.length]).toEqual(["ok", 1]);
});

test("a call whose connection broke while it waited does not go out unseen, and can still be resumed", async () => {
  const session = await tainted();
  const headers = { authorization: `Bearer ${session.token}`, prefer: "wait=30" };
  const waiting = request(`${gateway.url}/http/${server.url}/posts`, { method: "POST", headers, agent: false });
  waiting.on("error", () => undefined).end("text=Q3");
  await expect.poll(() => pendingOf(session)).toBeDefined();
  waiting.socket.resetAndDestroy();
  await pause(300);
  const { id } = await pendingOf(session);
  await gateway.answer(id, true);
  await pause(100);

  expect(server.requests).toEqual([]);
  expect((await resume(session, id)).status).toBe(200);
});

test("a revoked session's token reaches nothing", async () => {
  const session = await gateway.open();
  await gateway.operator(`/v1/sessions/${session.id}/revoke`, { method: "POST" });
  expect([(await post(session)).status, server.requests]).toEqual([401, []]);
});
