import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { fetchAs, startGateway } from "../support/gateway.ts";
import { call, TOOLS } from "./support.ts";

let gateway;
let session;
beforeAll(async () => {
  gateway = await startGateway(TOOLS, { TRIFENCE_HARNESS_KEY: "short" });
  session = await gateway.open();
});
afterAll(() => gateway.stop());

test.each([
  ["POST /v1/sessions", "operator harness"],
  ["POST /v1/sessions/:id/events", "operator harness"],
  ["GET /v1/mcp/docs", "operator harness"],
  ["GET /v1/sessions", "operator"],
  ["GET /v1/sessions/:id", "operator"],
  ["GET /v1/sessions/:id/transcript", "operator"],
  ["POST /v1/sessions/none/revoke", "operator"],
  ["GET /v1/approvals", "operator"],
  ["POST /v1/approvals/none", "operator"],
  ["GET /v1/approvals/none", "operator agent"],
  ["POST /v1/approvals/none/resume", "agent"],
  ["GET /v1/policies", "agent"],
  ["POST /v1/policies", "agent"],
  ["GET /http/nonsense", "agent"],
  ["GET /api/none/", "agent"],
  ["POST /emails", "agent"],
  ["POST /mcp/none", "agent"],
])("%s is 401 for all but: %s", async (route, roles) => {
  const [method, path] = route.replace(":id", session.id).split(" ");
  const credentials = {
    nobody: undefined,
    stranger: `${gateway.operatorKey}x`,
    forger: `tf_${session.id}_${"0".repeat(32)}`,
    inventor: `tf_${"1".repeat(64)}_${"0".repeat(32)}`,
    operator: gateway.operatorKey,
    harness: gateway.harnessKey,
    agent: session.token,
  };
  const admitted = [];
  for (const [role, credential] of Object.entries(credentials)) {
    if ((await fetchAs(gateway.url, credential)(path, { method })).status !== 401) admitted.push(role);
  }
  expect(admitted.join(" ")).toBe(roles);
});

test("a session token is accepted wherever an SDK puts its key", async () => {
  const { token } = session;
  const anonymous = fetchAs(gateway.url);
  for (const headers of [
    { authorization: `token ${token}` },
    { authorization: `Basic ${btoa(`api:${token}`)}` },
    { authorization: `Basic ${btoa(`${token}:`)}` },
    { "x-api-key": token },
    { "x-postmark-server-token": token, authorization: "Basic =" },
  ]) {
    expect((await anonymous("/v1/policies", { headers })).status).toBe(200);
  }
  expect((await anonymous(`/v1/policies?key=${token}`)).status).toBe(200);
});

test("a sub-agent's token cannot be turned into its parent's", async () => {
  const child = await gateway.open({ parent: session.id });
  const promoted = child.token.replace(child.id, session.id);
  expect((await fetchAs(gateway.url, promoted)("/v1/policies")).status).toBe(401);
});

test("revoking a session ends it and its sub-agents at once, and keeps the transcript", async () => {
  const parent = await gateway.open();
  const child = await gateway.open({ parent: parent.id });

  const revoked = await gateway.operator(`/v1/sessions/${parent.id}/revoke`, { method: "POST" });

  expect((await revoked.json()).status).toBe("revoked");
  for (const { fetch, report } of [parent, child, parent]) {
    expect((await fetch("/v1/policies")).status).toBe(401);
    expect(await report(call("note"))).toMatchObject({ status: 410, session_status: "revoked" });
  }
  expect((await gateway.harness("/v1/sessions", { json: { parent: parent.id } })).status).toBe(410);
  expect(await parent.transcript()).toHaveLength(2);
});

test("a caller that keeps guessing is shut out, whatever address it claims, though not from a long key", async () => {
  const { url, operatorKey, harness, stop } = await startGateway(TOOLS, { TRIFENCE_HARNESS_KEY: "short" });
  onTestFinished(stop);
  const open = (key, nth = 0) =>
    fetchAs(url, key)("/v1/sessions", { json: {}, headers: { "cf-connecting-ip": `203.0.113.${nth}` } });
  const statuses = [];
  // A real key on the wrong route is no guess.
  for (let nth = 0; nth < 61; nth++) statuses.push((await harness("/v1/approvals")).status);
  for (let nth = 0; nth < 61; nth++) statuses.push((await open(`guess-${nth}`, nth)).status);

  expect(statuses).toEqual([...Array(121).fill(401), 429]);
  const shutOut = await open("short");
  expect([shutOut.status, Number(shutOut.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect((await open(operatorKey)).status).toBe(201);
});
