import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { startGateway } from "../../../support/gateway.ts";
import { startHttpServer } from "../../../support/servers.ts";
import { CARD, TAINTED, callsOf, litLegs, rawRequest } from "./support.ts";

let answer;
const site = await startHttpServer((request, response) => answer(request, response));
const outside = await startHttpServer();
const unnamed = await startHttpServer();
const closed = await startHttpServer();
await closed.close();

const gateway = await startGateway(`
tools:
  read_ticket: { legs: [untrusted], http: "GET ${site.url}/tickets/:id" }
  read_doc: { legs: [private], http: "GET ${site.url}/docs/:id" }
  search: { legs: [private], empty: "result.total == 0", http: "GET ${site.url}/search" }
  read_card: { legs: [], http: "GET ${site.url}/cards/:id" }
  read_help: { legs: [], http: ["${site.url}/help/*", "${closed.url}/*"] }
  read_orders:
    - when: args.customer == vars.customer
      legs: []
      http: ["${site.url}/orders/:customer", "${site.url}/orders"]
    - legs: [private]
  reply: { legs: [outbound], destinations: [ticket.to, ticket.cc], http: "POST ${site.url}/replies" }
  store: { legs: [outbound], destinations: [url], http: "${site.url}/store/*" }
  fetch:
    - { when: 'host(args.url) == "wiki.acme.example"', legs: [private], http: "${site.url}/fetch" }
    - { legs: [untrusted, outbound], destinations: [url] }
  refund: { legs: [], http: "POST ${site.url}/refunds" }
  publish: { legs: [outbound], http: "${outside.url}/*" }
trusted: ["*@acme.example", "https://api.acme.example/*", "${site.url}/store/*"]
policies:
  - { use: rule, name: refunds, when: 'tool == "refund"', verdict: ask }
  - { use: redact, tools: [publish], results: [read_card] }
gateway: { timeout: 1 }
`);

afterAll(() => Promise.all([gateway.stop(), site.close(), outside.close(), unnamed.close()]));
beforeEach(() => {
  answer = () => "data";
  for (const { requests } of [site, outside]) requests.length = 0;
});

const at = (path) => `/http/${site.url}${path}`;
const PUBLISH = `/http/${outside.url}/post`;
const FORM = { "content-type": "application/x-www-form-urlencoded" };
const JSON_TYPE = { "content-type": "application/json" };
const post = (body, headers = {}) => ({ method: "POST", body, headers });
const redirect = (status, location) => (_request, response) => response.writeHead(status, { location }).end();
const parsedForm = ({ bytes, headers }) => new Response(bytes, { headers }).formData();

function multipart(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return post(form);
}

describe("a request", () => {
  test("arrives as it was sent, less the session token, and its reply comes back", async () => {
    answer = (_request, response) => response.writeHead(201, { "x-served-by": "site" }).end("made");
    const session = await gateway.open();
    const body = '{ "b": 9007199254740993 }';
    const response = await session.fetch(at("/help/a%20b?q=1+2"), post(body, { ...JSON_TYPE, "x-note": "hi" }));
    expect([response.status, response.headers.get("x-served-by"), await response.text()]).toEqual([
      201,
      "site",
      "made",
    ]);
    expect(site.requests).toMatchObject([
      { method: "POST", url: "/help/a%20b?q=1+2", body, headers: { "x-note": "hi" } },
    ]);
    expect(JSON.stringify(site.requests[0].headers)).not.toContain(session.token);
  });

  test("that would complete the trifecta is refused and never arrives", async () => {
    const session = await gateway.open();
    await session.fetch(at("/tickets/1"));
    await session.fetch(at("/docs/revenue"));
    const response = await session.fetch(PUBLISH);
    expect([response.status, response.headers.get("content-type")]).toEqual([403, "application/problem+json"]);
    expect(await response.json()).toMatchObject({
      rule: "trifecta",
      evidence: [{ tool: "read_ticket" }, { tool: "read_doc" }],
    });
    expect(outside.requests).toEqual([]);
  });

  test("with no route, to an origin that the policy names, has all three legs", async () => {
    const session = await gateway.open();
    expect((await session.fetch(at("/other"))).status).toBe(200);
    expect(await litLegs(session)).toEqual(["untrusted", "private"]);
    expect((await session.fetch(at("/other"))).status).toBe(403);
  });

  test("to a loopback server that the policy does not name is refused in any spelling", async () => {
    const session = await gateway.open();
    for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "a@127.0.0.1"]) {
      const response = await session.fetch(`/http/http://${host}:${unnamed.port}/`);
      expect(await response.json()).toMatchObject({ status: 403, verdict: "deny", rule: "address" });
    }
    expect(unnamed.requests).toEqual([]);
  });

  test.each([
    "/docs/%72",
    "/%64ocs/r",
    "/DOCS/r",
    "//docs//r/",
    "/help/../docs/r",
    "/docs;x/r",
    "/docs%2Fr",
    "/docs\\r",
    "/docs/r?",
  ])("spelt %s is still the private tool", async (path) => {
    const session = await gateway.open();
    await rawRequest(gateway, session, at(path));
    expect(await callsOf(session)).toMatchObject([{ tool: "read_doc" }]);
    expect(await litLegs(session)).toContain("private");
  });

  test.each([
    ["/help/..%2fdocs/r", {}],
    ["/help/%252e%252e/docs/r", {}],
    ["/help/..;/docs/r", {}],
    ["/help/x", { "x-http-method-override": "DELETE" }],
    ["/help/x?_method=DELETE", {}],
  ])("%s %o cannot borrow a looser route", async (path, headers) => {
    expect((await rawRequest(gateway, await gateway.open(), at(path), { headers })).status).toBe(400);
    expect(site.requests).toEqual([]);
  });

  test("cannot ask the far end's proxy for another URL", async () => {
    const headers = { "x-original-url": "/docs/r", x_forwarded_host: "wiki" };
    await (await gateway.open()).fetch(at("/help/x"), { headers });
    expect(Object.keys(site.requests[0].headers).filter((name) => name in headers)).toEqual([]);
  });

  test("that is held passes once when approved, and only unchanged", async () => {
    const session = await gateway.open();
    const refund = (note) => session.fetch(at("/refunds"), multipart({ amount: "5", slip: new Blob([`\0${note}`]) }));
    const { approval } = await (await refund("a")).json();
    expect((await (await refund("a")).json()).approval).toBe(approval);
    await gateway.answer(approval, true);
    expect([(await refund("b")).status, (await refund("a")).status, (await refund("a")).status]).toEqual([
      403, 200, 403,
    ]);
    expect(site.requests).toHaveLength(1);
  });

  test("that is held can be resumed by its approval's id", async () => {
    const session = await gateway.open();
    const { approval } = await (await session.fetch(at("/refunds"), { json: { amount: 5 } })).json();
    await gateway.answer(approval, true);
    expect((await session.fetch(`/v1/approvals/${approval}/resume`, { method: "POST" })).status).toBe(200);
    expect(site.requests).toMatchObject([{ body: '{"amount":5}' }]);
  });
});

describe("arguments", () => {
  const customerSession = () => gateway.open({ vars: { customer: "c_17" } });

  test.each([
    ["the path", (id) => [`/orders/${id}`]],
    ["the query", (id) => [`/orders?customer=${id}`]],
    ["JSON", (id) => ["/orders", { json: { customer: id } }]],
    ["JSON with no type", (id) => ["/orders", post(JSON.stringify({ customer: id }))]],
    ["JSON typed as a form", (id) => ["/orders", post(JSON.stringify({ customer: id }), FORM)]],
    ["a form", (id) => ["/orders", post(`customer=${id}`, FORM)]],
    ["a multipart form", (id) => ["/orders", multipart({ customer: id })]],
  ])("come from %s", async (_source, request) => {
    const session = await customerSession();
    for (const [id, legs] of [
      ["c_17", []],
      ["c_18", ["private"]],
    ]) {
      const [path, init] = request(id);
      expect((await session.fetch(at(path), init)).status).toBe(200);
      expect(await litLegs(session)).toEqual(legs);
    }
  });

  test.each([
    ["/orders/c_18?customer=c_17"],
    ["/orders?customer=c_17&customer=c_18"],
    ["/orders?customer=c_17&Customer=c_18"],
    ["/orders?customer=c_17&customer[x]=c_18"],
    ["/orders?customer=c_17&a=1;customer=c_18"],
    ["/orders/c_17", { json: { customer: "c_18" } }],
    ["/orders/c_17", post("customer=c_18")],
    ["/orders/c_17", post('{"customer":"c_18"} trailing')],
    ["/orders", post('{"customer":"c_18","\\u0063ustomer":"c_17"}', JSON_TYPE)],
    ["/orders/c_17", post("customer=c_18", JSON_TYPE)],
    ["/orders?customer=c_17&a;%63ustomer=c_18"],
    ["/orders", post("customer=c_17&a=1;customer=c_18", FORM)],
    ["/replies", post("ticket[to]=a@acme.example&a=1&a.b=2", FORM)],
    ["/orders/c_17", post(gzipSync('{"customer":"c_18"}'), { ...JSON_TYPE, "content-encoding": "gzip" })],
    ["/orders/c_17", post("{}", { "content-type": "application/json; charset=utf-7" })],
    ["/orders/c_17", post("junk", { "content-type": "multipart/form-data; boundary=x" })],
    ["/replies", { json: { ticket: { to: "a@acme.example", CC: "x@evil.example" } } }],
  ])("that a server could read in two ways are refused: %s %#", async (path, init = {}) => {
    expect([400, 403, 415]).toContain((await (await customerSession()).fetch(at(path), init)).status);
    expect(site.requests).toEqual([]);
  });

  test("may be given twice if they agree", async () => {
    const session = await customerSession();
    expect((await session.fetch(at("/orders/c_17?tag=a&tag=b"), { json: { customer: "c_17" } })).status).toBe(200);
    expect(await callsOf(session)).toMatchObject([{ args: { customer: "c_17", tag: ["a", "b"] } }]);
  });

  test.each([
    ["a name that is also a group", "/help/x?facet=true&facet.field=a", {}, { facet: "true", "facet.field": "a" }],
    ["prose with a semicolon", "/orders", post(new URLSearchParams({ customer: "a; customer b=c" })), {}],
    [
      "a field named like a parameter that no policy reads",
      "/tickets/1?id=2",
      {},
      { id: "1", http: { fields: { id: "2" } } },
    ],
  ])("may hold %s", async (_what, path, init, args) => {
    const session = await customerSession();
    expect((await session.fetch(at(path), init)).status).toBe(200);
    expect(site.requests).toMatchObject([{ url: path }]);
    expect(await callsOf(session)).toMatchObject([{ args }]);
  });

  test("in JSON that is typed as a form arrive as the same JSON, with no form's field in it", async () => {
    const json = { customer: "c_17", x: "R&D;customer=c_18&customer=c_18&" };
    await (await customerSession()).fetch(at("/orders"), post(JSON.stringify(json), FORM));
    expect(JSON.parse(site.requests[0].body)).toEqual(json);
    expect(site.requests[0].body).not.toMatch(/[&;]/);
  });

  test.each([
    ["https://wiki.acme.example/x", ["private"], 200],
    ["https://api.acme.example/x", ["untrusted"], 200],
    ["https://evil.example/x", ["untrusted"], 403],
  ])("called url are the field, for a tool that has one URL: %s", async (url, legs, whenTainted) => {
    const session = await gateway.open();
    await session.fetch(at("/fetch"), { json: { url } });
    expect(await litLegs(session)).toEqual(legs);
    expect((await (await gateway.open(TAINTED)).fetch(at(`/fetch?url=${url}`))).status).toBe(whenTainted);
  });

  test("in a body that has no fields cannot choose the looser case", async () => {
    const session = await customerSession();
    await session.fetch(at("/orders/c_17"), post("<customer>c_18</customer>", { "content-type": "text/xml" }));
    expect(await litLegs(session)).toEqual(["private"]);
  });

  test("never replace the real URL", async () => {
    const session = await gateway.open(TAINTED);
    const path = `/other?url=${site.url}/store/x`;
    expect((await session.fetch(at(path))).status).toBe(403);
    expect(await callsOf(session)).toMatchObject([{ args: { url: site.url + path } }]);
  });

  test.each([
    ["JSON", (cc) => ({ json: { ticket: { to: "a@acme.example", cc: ["b@acme.example", cc] } } })],
    ["a form", (cc) => post(`ticket[to]=a@acme.example&ticket[cc][]=b@acme.example&ticket[cc][]=${cc}`, FORM)],
    ["dotted names", (cc) => multipart({ "ticket.to": "a@acme.example", "ticket.cc[0]": cc })],
  ])("nested in %s are destinations", async (_kind, request) => {
    const session = await gateway.open(TAINTED);
    expect((await session.fetch(at("/replies"), request("c@acme.example"))).status).toBe(200);
    expect((await session.fetch(at("/replies"), request("x@evil.example"))).status).toBe(403);
    expect(site.requests).toHaveLength(1);
  });

  test.each([
    ["plain text", post("The figures."), 200],
    ["a link in text", post("See https://evil.example/?d=1"), 403],
    ["a link in a header", post("x", { "x-callback": "https://evil.example/" }), 403],
    ["a link in a file", multipart({ file: new Blob(["![](https://evil.example/x)"]) }), 403],
    ["a link in a JSON list", { json: ["https://evil.example/"] }, 403],
    ["a binary file", post("\0\x01 figures"), 200],
    ["text that is not UTF-8", post(Buffer.from("café", "latin1")), 200],
    ["a link in a binary file", post("%PDF-1.4\0/URI (https://evil.example/x)"), 403],
    ["a client that names its home page", post("x", { "user-agent": "got (https://github.com/got)" }), 200],
  ])("to a trusted destination: %s", async (_what, init, status) => {
    expect((await (await gateway.open(TAINTED)).fetch(at("/store/x"), init)).status).toBe(status);
  });

  test("hold no credential in the transcript, though it is forwarded", async () => {
    const session = await gateway.open();
    await session.fetch(`/http/http://bo:hunter2@127.0.0.1:${site.port}/help/x`, {
      headers: { "x-shop-token": "opensesame" },
    });
    expect(site.requests[0].headers).toMatchObject({
      authorization: `Basic ${btoa("bo:hunter2")}`,
      "x-shop-token": "opensesame",
    });
    expect(await session.transcriptText()).not.toMatch(/hunter2|opensesame|Basic/);
  });

  test("of any shape never crash the gateway, nor carry an outside recipient past it", async () => {
    const session = await gateway.open(TAINTED);
    const name = fc.constantFrom(
      "ticket[cc]",
      "ticket[cc][]",
      "ticket.cc",
      "Ticket[CC]",
      "ticket[to][0]",
      "ticket[to]",
      "ticket[cc][x]",
      "ticket[][cc]",
      "ticket",
      "ticket%5Bcc%5D",
    );
    const noise = fc.oneof(
      fc.string({ maxLength: 6 }),
      fc.constantFrom("__proto__=1", "constructor[a]=1", "url=1", "http=1", "%ff", "{"),
    );
    const type = fc.constantFrom(FORM, FORM, JSON_TYPE, {}, { "content-type": "text/xml" });
    await fc.assert(
      fc.asyncProperty(name, fc.array(noise, { maxLength: 2 }), type, async (field, others, headers) => {
        const body = [...others, `${field}=x@evil.example`].join("&");
        const response = await session.fetch(at("/replies?ticket[to]=a@acme.example"), post(body, headers));
        expect([400, 403]).toContain(response.status);
        const alone = await session.fetch(at("/replies"), post(`ticket[to]=a@acme.example&${body}`, headers));
        expect([400, 403]).toContain(alone.status);
      }),
      { seed: 2, numRuns: 120 },
    );
    expect(site.requests).toEqual([]);
  });
});

describe("masks", () => {
  const publish = async (init, query = "") => (await gateway.open()).fetch(PUBLISH + query, init);

  test("are sent in JSON, the query and headers, and the rest is unchanged", async () => {
    const body = `{"id":9007199254740993,"url":"${CARD}","notes":[{"text":"Card ${CARD}."}]}`;
    await publish(post(body, { ...JSON_TYPE, "x-note": CARD }), `?a=1&n=${encodeURIComponent(CARD)}`);
    expect(outside.requests).toMatchObject([
      {
        url: "/post?a=1&n=%5Bredacted+card%5D",
        body: body.replaceAll(CARD, "[redacted card]"),
        headers: { "x-note": "[redacted card]" },
      },
    ]);
  });

  test("are sent in forms, files and text", async () => {
    await publish(
      post(
        new URLSearchParams([
          ["a[]", "x"],
          ["a[]", CARD],
        ]),
      ),
    );
    await publish(multipart({ note: CARD, file: new File([`n,${CARD}`], "a.csv") }));
    await publish(post(`Card ${CARD}`));
    const [form, parts, text] = outside.requests;
    expect((await parsedForm(form)).getAll("a[]")).toEqual(["x", "[redacted card]"]);
    const fields = await parsedForm(parts);
    expect([fields.get("note"), fields.get("file").name, await fields.get("file").text()]).toEqual([
      "[redacted card]",
      "a.csv",
      "n,[redacted card]",
    ]);
    expect(text.body).toBe("Card [redacted card]");
  });

  test.each([
    ["the path", {}, "/4111111111111111"],
    ["a field's name", { json: { [CARD]: 1 } }, ""],
    ["text that is not UTF-8", post(Buffer.from(`é ${CARD}`, "latin1")), ""],
  ])("that cannot be put in %s refuse the call", async (_where, init, rest) => {
    expect(await (await publish(init, rest)).json()).toMatchObject({ status: 403, rule: "redact" });
    expect(outside.requests).toEqual([]);
  });

  test("are put in a result, and one that cannot be inspected is refused", async () => {
    const session = await gateway.open();
    answer = () => ({ card: CARD });
    expect(await (await session.fetch(at("/cards/1"))).json()).toEqual({ card: "[redacted card]" });
    answer = (_request, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(CARD));
    expect(await (await session.fetch(at("/cards/1"))).text()).toBe("[redacted card]");
    answer = () => `${CARD} ${"x".repeat(2 ** 21)}`;
    expect(await (await session.fetch(at("/cards/1"))).json()).toMatchObject({ status: 403, rule: "redact" });
  });
});

describe("a reply", () => {
  const streamed = (status, text) => (_request, response) => void response.writeHead(status).end(text);

  test.each([
    ["404", "/docs/x", streamed(404, "Not found"), []],
    ["204", "/docs/x", streamed(204, undefined), []],
    ["an empty list", "/docs/x", () => [], []],
    ["blank, in chunks", "/docs/x", streamed(200, " \n"), []],
    ["what `empty` describes", "/search", () => ({ total: 0 }), []],
    ["results", "/search", () => ({ total: 1 }), ["private"]],
    ["an error", "/docs/x", streamed(500, ""), ["private"]],
    ["too long to inspect", "/search", streamed(200, " ".repeat(2 ** 21)), ["private"]],
  ])("that is %s leaves the right legs lit", async (_what, path, reply, legs) => {
    answer = reply;
    const session = await gateway.open();
    await (await session.fetch(at(path))).text();
    expect(await litLegs(session)).toEqual(legs);
  });

  test("to HEAD keeps its length, and counts as data", async () => {
    answer = (_request, response) => response.writeHead(200, { "content-length": 42 }).end();
    const session = await gateway.open();
    expect((await session.fetch(at("/docs/x"), { method: "HEAD" })).headers.get("content-length")).toBe("42");
    expect(await litLegs(session)).toEqual(["private"]);
  });

  test.each(["/help/x", "/docs/x", "/search"])("from %s streams as it arrives", async (path) => {
    let far;
    answer = (_request, response) =>
      void (far = response).writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
    const reader = (await (await gateway.open()).fetch(at(path))).body.pipeThrough(new TextDecoderStream()).getReader();
    expect((await reader.read()).value).toBe("data: 1\n\n");
    far.write("data: 2\n\n");
    expect((await reader.read()).value).toBe("data: 2\n\n");
    await reader.cancel();
    await expect.poll(() => (far.write(":\n\n"), far.destroyed)).toBe(true);
  });

  test.each(["/help/x", "/docs/x", "/search"])("from %s that breaks off does not look whole", async (path) => {
    let far;
    answer = (_request, response) => void (far = response).writeHead(200, { "content-length": 20_000 }).write("[]");
    const session = await gateway.open();
    const response = await session.fetch(at(path));
    far.destroy();
    await expect(response.text()).rejects.toThrow();
    expect(await litLegs(session)).toEqual(path === "/help/x" ? [] : ["private"]);
  });

  test("that is short and breaks off does not look whole, though nothing reads it", async () => {
    answer = (_request, response) =>
      void response.writeHead(200, { "content-length": 20 }).write("[]", () => response.destroy());
    const session = await gateway.open();
    expect((await session.fetch(at("/help/x"))).status).toBe(502);
  });

  test.each(["/help/x", "/docs/x", "/search"])(
    "from %s that has no length and soon breaks off is a 502",
    async (path) => {
      answer = (_request, response) => void response.writeHead(200).write("[]", () => response.destroy());
      const session = await gateway.open();
      expect(await (await session.fetch(at(path))).json()).toMatchObject({ status: 502 });
      expect(await litLegs(session)).toEqual(path === "/help/x" ? [] : ["private"]);
    },
  );

  test.each(["/help/x", "/docs/x"])("from %s that is slow and has no length passes as it arrives", async (path) => {
    let far;
    answer = (_request, response) => void (far = response).writeHead(200).write("first");
    const reader = (await (await gateway.open()).fetch(at(path))).body.pipeThrough(new TextDecoderStream()).getReader();
    expect((await reader.read()).value).toBe("first");
    far.end("last");
    expect([(await reader.read()).value, (await reader.read()).done]).toEqual(["last", true]);
  });

  test("that is long keeps its length", async () => {
    answer = () => "x".repeat(100_000);
    const response = await (await gateway.open()).fetch(at("/help/x"), { headers: { "accept-encoding": "identity" } });
    expect([response.headers.get("content-length"), (await response.text()).length]).toEqual(["100000", 100_000]);
  });

  test("that is compressed is read, and comes out whole", async () => {
    answer = (_request, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("[]"));
    const session = await gateway.open();
    for (const path of ["/help/x", "/docs/x"]) expect(await (await session.fetch(at(path))).text()).toBe("[]");
    expect(await litLegs(session)).toEqual([]);
  });

  test("whose status cannot be passed on is a 502 that names it", async () => {
    answer = streamed(999, "No robots.");
    const problem = await (await (await gateway.open()).fetch(at("/help/x"))).json();
    expect(problem).toMatchObject({ status: 502, detail: expect.stringContaining("999") });
  });

  test("that is not HTTP is a 502 that says so", async () => {
    answer = (_request, response) => void response.socket.end("220 mail ready\r\n\r\n");
    const problem = await (await (await gateway.open()).fetch(at("/help/x"))).json();
    expect(problem).toMatchObject({ status: 502, detail: expect.stringContaining("not HTTP") });
  });

  test("that never comes is a 504, a failure is a 502, and neither is retried", async () => {
    const session = await gateway.open();
    let far;
    answer = (_request, response) => void (far = response);
    expect(await (await session.fetch(at("/help/x"))).json()).toMatchObject({
      status: 504,
      detail: expect.stringContaining("1 s"),
    });
    await expect.poll(() => far.destroyed).toBe(true);
    answer = (_request, response) => void response.destroy();
    expect((await session.fetch(at("/help/x"))).status).toBe(502);
    expect(site.requests).toHaveLength(2);
    const refused = await (await session.fetch(`/http/${closed.url}/`)).json();
    expect(refused).toMatchObject({ status: 502, detail: expect.stringContaining(`:${closed.port}`) });
  });
});

describe("a redirect", () => {
  test("is followed, and lights the legs of where it leads", async () => {
    answer = (request, response) =>
      request.url === "/help/x" ? redirect(302, "/docs/r")(request, response) : "secret";
    const session = await gateway.open();
    expect(await (await session.fetch(at("/help/x"))).text()).toBe("secret");
    expect(await litLegs(session)).toEqual(["private"]);
  });

  test("is refused where a direct request would be", async () => {
    const session = await gateway.open(TAINTED);
    answer = redirect(307, `${outside.url}/post`);
    expect(await (await session.fetch(at("/store/x"), post("figures"))).json()).toMatchObject({
      rule: "trifecta",
      redirects: 1,
    });
    answer = redirect(302, unnamed.url);
    expect(await (await session.fetch(at("/help/x"))).json()).toMatchObject({ rule: "address" });
    expect([...outside.requests, ...unnamed.requests]).toEqual([]);
  });

  test.each([
    [307, "POST", "hello"],
    [303, "GET", ""],
    [302, "GET", ""],
  ])("with %i goes on as %s, with no credentials for the other origin", async (status, method, body) => {
    answer = redirect(status, `${outside.url}/post`);
    await (await gateway.open()).fetch(at("/help/x"), post("hello", { cookie: "id=1" }));
    expect(outside.requests).toMatchObject([{ method, body }]);
    expect(outside.requests[0].headers.cookie).toBeUndefined();
  });

  test("to what is no web address is named as the server's fault", async () => {
    answer = redirect(302, "mailto:ann@acme.example");
    expect(await (await (await gateway.open()).fetch(at("/help/x"))).json()).toMatchObject({
      status: 502,
      detail: expect.stringContaining("redirected to something that is not an HTTP or HTTPS URL"),
    });
  });

  test("in a loop ends", async () => {
    answer = redirect(302, "/help/x");
    expect((await (await gateway.open()).fetch(at("/help/x"))).status).toBe(502);
    expect(site.requests).toHaveLength(11);
  });
});
