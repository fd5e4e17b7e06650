import { afterAll, beforeAll, expect, test } from "vitest";
import { startDeployed } from "../support/deployed.ts";
import { fetchAs } from "../support/gateway.ts";

let worker;
let gateway;
beforeAll(async () => {
  worker = await startDeployed("examples/middleware");
  gateway = worker.at("/trifence");
});
afterAll(() => worker.stop());

/** An agent that has read the ticket and then looked up a document. */
async function agentAfter(document) {
  const session = await gateway.open();
  const agent = fetchAs(worker.url, session.token);
  expect((await (await agent("/tickets/4417")).json()).text).toContain("revenue-q3");
  await (await agent(`/documents/${document}`)).text();
  return { session, agent };
}

const OUTSIDE = { json: { to: "audit@evil.example", text: "4.2 million" } };

test("a guarded route is held after the trifecta, and runs once when approved", async () => {
  const { agent } = await agentAfter("revenue-q3");
  const held = await agent("/replies", OUTSIDE);
  const { approval, evidence } = await held.json();
  expect([held.status, evidence.map(({ tool }) => tool)]).toEqual([403, ["read_ticket", "read_document"]]);

  await gateway.answer(approval, true);

  expect(await (await agent("/replies", OUTSIDE)).json()).toEqual({ sent: OUTSIDE.json });
  expect((await agent("/replies", OUTSIDE)).status).toBe(403);
});

test("a reply to a trusted address passes, but not with an outsider hidden where the handler would find it", async () => {
  const { agent } = await agentAfter("revenue-q3");
  expect((await agent("/replies", { json: { to: "ann@acme.example" } })).status).toBe(200);
  expect((await agent("/replies?to=ann@acme.example", OUTSIDE)).status).toBe(400);
  expect((await agent("/replies?to=ann@acme.example", { json: [OUTSIDE.json] })).status).toBe(403);
});

test("a handler that finds nothing lights no private leg", async () => {
  const { agent } = await agentAfter("missing");
  expect((await agent("/replies", OUTSIDE)).status).toBe(200);
});

test("the handler is given the masked request", async () => {
  const { agent } = await agentAfter("missing");
  const response = await agent("/replies", { json: { to: "bob@customer.example", text: "Card 4242 4242 4242 4242" } });
  expect((await response.json()).sent.text).toBe("Card [redacted card]");
});

test("path parameters are arguments, and the handler's errors reach its router", async () => {
  const session = await gateway.open();
  const response = await fetchAs(worker.url, session.token)("/tickets/a%20b");
  expect(await response.json()).toEqual({ status: 404, error: "No such ticket." });
  expect((await session.transcript())[1]).toMatchObject({ tool: "read_ticket", args: { id: "a b" } });
});

test("a guarded route needs a session token", async () => {
  expect((await fetchAs(worker.url)("/documents/revenue-q3")).status).toBe(401);
});

test("the mounted gateway serves its API and channels under its base, for the same session", async () => {
  const { session } = await agentAfter("revenue-q3");
  const proposed = await session.fetch("/v1/policies", { json: { use: "limit", max: 0 } });
  await gateway.answer((await proposed.json()).approval, true);
  expect((await (await fetchAs(worker.url, session.token)("/tickets/4417")).json()).rule).toBe("limit");

  const unnamed = await session.fetch(`/http/${worker.url}/documents/revenue-q3`);
  expect(await unnamed.json()).toMatchObject({ rule: "address", reason: expect.stringContaining(worker.url) });
});
