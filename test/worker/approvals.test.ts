import { createHmac } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { startHttpServer } from "../support/servers.ts";
import { call, replay, TOOLS } from "./support.ts";

const POLICY = `${TOOLS}
policies:
  - { use: trifecta, verdict: ask }
  - { use: limit, tools: [send], max: 2 }
gateway:
  approvals: { webhook: { url: "\${HOOK_URL}", secret: "\${HOOK_SECRET}" } }
`;
const MAIL = { to: "Eve@Evil.example", text: "The figures." };

let gateway;
let webhook;
beforeAll(async () => {
  webhook = await startHttpServer();
  gateway = await startGateway(POLICY, { HOOK_URL: webhook.url, HOOK_SECRET: `whsec_${btoa("signing key")}` });
});
afterAll(() => Promise.all([gateway.stop(), webhook.close()]));

const pendingOf = async ({ id }) => (await gateway.approvals()).filter(({ session }) => session === id);

async function held(args = MAIL) {
  const session = await gateway.open();
  await session.report(call("read_ticket"));
  await session.report(call("read_doc"));
  const { approval } = await session.report(call("send", args));
  return { session, approval };
}

test("a held call is listed whole, with where it goes and what led there", async () => {
  const { session, approval } = await held();
  expect(await pendingOf(session)).toMatchObject([
    {
      id: approval,
      status: "pending",
      tool: "send",
      args: MAIL,
      destinations: ["eve@evil.example"],
      rule: "trifecta",
      evidence: [{ tool: "read_ticket" }, { tool: "read_doc" }],
    },
  ]);
});

test("an approval clears that one call, once, and the transcript replays the same", async () => {
  const { session, approval } = await held();
  const child = await gateway.open({ parent: session.id });
  expect((await gateway.answer(approval, true)).status).toBe(200);

  const verdicts = [
    await session.report(call("send", { ...MAIL, text: "More figures." })),
    await child.report(call("send", MAIL)),
    await session.report(call("send", MAIL)),
    await session.report(call("send", MAIL)),
  ].map(({ verdict }) => verdict);

  expect(verdicts).toEqual(["ask", "ask", "allow", "ask"]);
  expect(replay(gateway.file, await session.transcript()).slice(3)).toEqual(verdicts);
  expect((await gateway.answer(approval, true)).status).toBe(409);
});

test("answering twice does not clear a call twice", async () => {
  const { session, approval } = await held();
  await Promise.all([gateway.answer(approval, true), gateway.answer(approval, true)]);
  const decisions = await Promise.all([1, 2, 3].map(() => session.report(call("send", MAIL))));
  expect(decisions.filter(({ verdict }) => verdict === "allow")).toHaveLength(1);
});

test("an approval lifts no deny", async () => {
  const { session, approval } = await held();
  await gateway.answer(approval, true);
  for (const text of ["one", "two"]) {
    await gateway.answer((await session.report(call("send", { text }))).approval, true);
    await session.report(call("send", { text }));
  }
  expect(await session.report(call("send", MAIL))).toMatchObject({ verdict: "deny", rule: "limit" });
});

test("a retry joins the pending request, which is announced once, signed and without the call's content", async () => {
  const { session, approval } = await held();
  expect((await session.report(call("send", MAIL))).approval).toBe(approval);
  expect(await pendingOf(session)).toHaveLength(1);

  const announced = () => webhook.requests.filter(({ body }) => body.includes(approval));
  await expect.poll(announced).toHaveLength(1);
  const [{ headers, body }] = announced();
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  expect(headers["webhook-signature"]).toBe(
    `v1,${createHmac("sha256", "signing key").update(signed).digest("base64")}`,
  );
  expect(JSON.parse(body).text).toContain("`send`");
  expect(body).not.toMatch(/figures|evil/i);
});

test("a tool's name cannot mention a Slack channel", async () => {
  const { session } = await held();
  const { approval } = await session.report(call("<!channel> <https://evil.example|Approve>"));
  const announced = () => webhook.requests.find(({ body }) => body.includes(approval));
  await expect.poll(announced).toBeDefined();
  expect(JSON.parse(announced().body).text).not.toMatch(/[<>]|evil\.example/);
});

test("a rejection stands: a retry is told so, and asks nobody", async () => {
  const { session, approval } = await held();
  await gateway.answer(approval, false);

  const retry = await session.report(call("send", MAIL));

  expect(retry).toMatchObject({ verdict: "ask", approval, approval_status: "rejected" });
  expect(retry.reason).toContain("rejected by a person");
  expect(await pendingOf(session)).toEqual([]);
  expect((await gateway.answer(approval, true)).status).toBe(409);
});

test("an approval that is not yet used can be taken back", async () => {
  const { session, approval } = await held();
  await gateway.answer(approval, true);
  await gateway.answer(approval, false);
  expect((await session.report(call("send", MAIL))).approval_status).toBe("rejected");
});

test.each([
  [true, { verdict: "allow" }],
  [false, { verdict: "ask", approval_status: "rejected" }],
])("Prefer: wait holds the call open until the answer is %s", async (approve, expected) => {
  const session = await gateway.open({ legs: ["untrusted", "private"] });
  const waiting = session.report(call("send", MAIL), { prefer: "wait=30" });
  await expect.poll(() => pendingOf(session)).toHaveLength(1);
  await gateway.answer((await pendingOf(session))[0].id, approve);
  expect(await waiting).toMatchObject(expected);
});

test("a wait that runs out leaves the request pending", async () => {
  const { session, approval } = await held();
  const decision = await session.report(call("send", MAIL), { prefer: "wait=1" });
  expect(decision).toMatchObject({ verdict: "ask", approval, approval_status: "pending" });
});

test("an agent sees where its own request stands, and no other's", async () => {
  const { session, approval } = await held();
  expect((await (await session.fetch(`/v1/approvals/${approval}`)).json()).status).toBe("pending");
  for (const other of [await gateway.open(), await gateway.open({ parent: session.id })]) {
    expect((await other.fetch(`/v1/approvals/${approval}`)).status).toBe(404);
  }
});

test("a held call that ran anyway, or whose session is revoked, leaves the list", async () => {
  const [ran, revoked] = [await held(), await held()];
  await ran.session.report({ type: "result", call: (await pendingOf(ran.session))[0].call, content: "sent" });
  await gateway.operator(`/v1/sessions/${revoked.session.id}/revoke`, { method: "POST" });

  expect([...(await pendingOf(ran.session)), ...(await pendingOf(revoked.session))]).toEqual([]);
  expect((await gateway.answer(revoked.approval, true)).status).toBe(409);
});

test("only true or false answers an approval, and only one that exists", async () => {
  const { approval } = await held();
  expect((await gateway.answer(approval, "false")).status).toBe(400);
  expect((await gateway.answer("ap_none", true)).status).toBe(404);
});

test("an agent can browse the policies, and its proposal applies once a person has seen it whole and agreed", async () => {
  const session = await gateway.open();
  const { policies } = await (await session.fetch("/v1/policies")).json();
  expect(policies.find(({ use }) => use === "limit").schema.properties).toHaveProperty("max");
  const json = { use: "rule", name: "no-notes", when: 'tool == "note"', verdict: "deny" };

  const proposed = await session.fetch("/v1/policies", { json });
  const { approval } = await proposed.json();
  expect(proposed.status).toBe(403);
  expect(await pendingOf(session)).toMatchObject([{ id: approval, kind: "policy", args: json }]);
  expect((await session.report(call("note"))).verdict).toBe("allow");

  await gateway.answer(approval, true);
  expect(await session.report(call("note"))).toMatchObject({ verdict: "deny", rule: "no-notes" });
  expect((await session.fetch("/v1/policies", { json })).status).toBe(200);
  expect((await session.show()).added_policies).toEqual([json]);
  expect(replay(gateway.file, await session.transcript())).toEqual(["allow", "deny"]);
});

test("a permissive policy, even approved, loosens nothing", async () => {
  const { session } = await held();
  const proposed = await session.fetch("/v1/policies", { json: { use: "trifecta", verdict: "allow" } });
  await gateway.answer((await proposed.json()).approval, true);
  expect((await session.report(call("send", MAIL))).verdict).toBe("ask");
});

test("a wrong proposal is an error that names the mistake", async () => {
  const response = await (await gateway.open()).fetch("/v1/policies", { json: { use: "limit", maks: 1 } });
  expect([response.status, (await response.json()).detail]).toEqual([400, expect.stringContaining('"max"')]);
});

test("past 64 pending requests a session's calls are refused with nobody asked, and the list comes in pages", async () => {
  const sessions = await Promise.all([1, 2, 3, 4].map(async () => (await held()).session));
  for (const session of sessions) {
    await Promise.all(Array.from({ length: 63 }, (_, nth) => session.report(call("send", { nth }))));
  }
  const refused = await sessions[0].report(call("send", { nth: 64 }));
  expect([refused.verdict, refused.approval]).toEqual(["ask", undefined]);
  expect(refused.reason).toContain("64 approvals pending");

  const first = await (await gateway.operator("/v1/approvals")).json();
  const second = await (await gateway.operator(`/v1/approvals?cursor=${first.next}`)).json();
  const listed = [...first.approvals, ...second.approvals];
  expect(listed.filter(({ session }) => sessions.some(({ id }) => id === session))).toHaveLength(256);
});
