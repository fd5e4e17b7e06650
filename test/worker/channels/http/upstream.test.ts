import { setTimeout } from "node:timers/promises";
import { deflateSync, gzipSync } from "node:zlib";
import { Octokit } from "@octokit/core";
import { WebClient } from "@slack/web-api";
import fc from "fast-check";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { Secrets } from "../../../../worker/upstream/secrets.ts";
import { startGateway } from "../../../support/gateway.ts";
import { startHttpServer } from "../../../support/servers.ts";
import { callsOf, rawRequest } from "./support.ts";

const KEY = "real/key+0123456789";
const BOT = "bot-key-9876543210";
const STARS = "*".repeat(KEY.length);

let answer;
const api = await startHttpServer((request, response) => answer(request, response));
const other = await startHttpServer();
const gateway = await startGateway(
  `
tools:
  read_issue: { legs: [untrusted], http: "GET ${api.url}/v3/repos/:owner/:repo/issues/:number" }
  read_file: { legs: [private], http: "GET ${api.url}/v3/repos/:owner/:repo/contents/*" }
  comment: { legs: [outbound], http: "POST ${api.url}/v3/repos/:owner/:repo/issues/:number/comments" }
  history: { legs: [untrusted, private], http: "POST ${api.url}/slack/conversations.history" }
  post: { legs: [outbound], destinations: [channel], http: "POST ${api.url}/slack/chat.postMessage" }
  other: { legs: [], http: ["${api.url}/*", "${other.url}/*"] }
trusted: [C_STAFF]
policies:
  - { use: rule, name: deletes, when: 'args.http.method == "DELETE"', verdict: ask }
gateway:
  upstreams:
    github: { url: "${api.url}/v3/", headers: { Authorization: "Bearer \${KEY}" } }
    slack: { url: "\${API}/slack", headers: { authorization: "Bearer \${KEY}" } }
    bot: { url: "${api.url}/bot\${BOT}?key=\${BOT}" }
    unset: { url: "${api.url}", headers: { authorization: "\${UNSET}" } }
`,
  { KEY, BOT, API: api.url },
);

afterAll(() => Promise.all([gateway.stop(), api.close(), other.close()]));
beforeEach(() => {
  answer = () => ({ ok: true });
  for (const { requests } of [api, other]) requests.length = 0;
});

test("Octokit works by base URL alone, until its comment would complete the trifecta", async () => {
  const { token } = await gateway.open();
  const octokit = new Octokit({ baseUrl: `${gateway.url}/api/github`, auth: token });
  const where = { owner: "acme", repo: "site" };
  const comment = () => octokit.request("POST /repos/{owner}/{repo}/issues/7/comments", { ...where, body: "Thanks" });
  expect((await octokit.request("GET /repos/{owner}/{repo}/issues/7", where)).data).toEqual({ ok: true });
  await comment();
  await octokit.request("GET /repos/{owner}/{repo}/contents/{path}", { ...where, path: "config/keys.json" });
  await expect(comment()).rejects.toMatchObject({ status: 403, message: expect.stringContaining("trifecta") });
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill(`Bearer ${KEY}`));
});

test("Slack's SDK works by base URL alone, and posts only to the trusted channel", async () => {
  const { token } = await gateway.open();
  const slack = new WebClient(token, {
    slackApiUrl: `${gateway.url}/api/slack/`,
    retryConfig: { retries: 0 },
    logLevel: "error",
  });
  await slack.conversations.history({ channel: "C_SHARED" });
  expect(await slack.chat.postMessage({ channel: "C_STAFF", text: "Summary", token })).toMatchObject({ ok: true });
  await expect(slack.chat.postMessage({ channel: "C_SHARED", text: "Summary" })).rejects.toMatchObject({
    statusCode: 403,
  });
  expect(api.requests.at(-1)).toMatchObject({
    body: "channel=C_STAFF&text=Summary",
    headers: { authorization: `Bearer ${KEY}` },
  });
});

test("a held request passes once when approved", async () => {
  const session = await gateway.open();
  const remove = () => session.fetch("/api/github/gists/1", { method: "DELETE" });
  await gateway.answer((await (await remove()).json()).approval, true);
  expect([(await remove()).status, (await remove()).status, api.requests.length]).toEqual([200, 403, 1]);
});

test("an upstream that is unknown, or lacks its secret, says so", async () => {
  const session = await gateway.open();
  expect((await session.fetch("/api/constructor/x")).status).toBe(404);
  expect((await (await session.fetch("/api/unset/x")).json()).detail).toContain("UNSET");
  expect(api.requests).toEqual([]);
});

test("links to the next page lead back through the gateway", async () => {
  answer = (_request, response) => response.writeHead(200, { link: `<${api.url}/v3/issues?page=2>; rel="next"` }).end();
  const response = await (await gateway.open()).fetch("/api/github/issues");
  expect(response.headers.get("link")).toBe(`<${gateway.url}/api/github/issues?page=2>; rel="next"`);
});

test("an endless reply is read no faster than the agent reads it", async () => {
  const megabyte = Buffer.alloc(2 ** 20, "x");
  let written = 0;
  answer = (_request, response) => {
    const write = () => response.write(megabyte, (error) => error || (written++, write()));
    write();
  };
  const response = await (await gateway.open()).fetch("/api/github/x");
  await setTimeout(500);
  expect(written).toBeLessThan(40);
  await response.body.cancel();
});

describe("the agent's credentials", () => {
  test.each(["/api/github/x", "/api/bot/x", `/http/${api.url}/v3/x`])("are dropped from %s", async (path) => {
    const session = await gateway.open();
    const headers = {
      authorization: "Bearer evil",
      "x-api-key": session.token,
      cookie: "evil",
      "private-token": "evil",
    };
    await session.fetch(`${path}?a=1&%61ccess_token=evil`, {
      method: "POST",
      headers,
      body: new URLSearchParams({ token: "evil", b: "2" }),
    });
    await session.fetch(path, { json: { api_key: "evil", b: 2 } });
    expect(api.requests).toMatchObject([{ url: expect.stringContaining("?a=1"), body: "b=2" }, { body: '{"b":2}' }]);
    expect(JSON.stringify(api.requests)).not.toContain("evil");
  });
});

describe("the gateway's credentials", () => {
  test.each([
    "/../admin",
    "/%2e%2e/admin",
    "/..%2fadmin",
    "/..;/admin",
    "/%252e%252e/admin",
    "/..\\admin",
    "2/admin",
    `@127.0.0.1:${other.port}/`,
  ])("cannot be led out of the upstream by %s", async (rest) => {
    expect([400, 404]).toContain((await rawRequest(gateway, await gateway.open(), `/api/github${rest}`)).status);
    expect([...api.requests, ...other.requests]).toEqual([]);
  });

  test("follow a redirect only inside the upstream", async () => {
    const next = { "/v3/a": "/v3/b", "/v3/b": "/v3x", "/v3x": "/v3/c", "/v3/c": other.url };
    answer = ({ url }, response) => response.writeHead(302, { location: next[url] }).end();
    expect(await (await (await gateway.open()).fetch("/api/github/a")).text()).toBe("ok");
    const sent = [...api.requests, ...other.requests].map(({ headers }) => "authorization" in headers);
    expect(sent).toEqual([true, true, false, false, false]);
  });

  test("do not ride in a redirect's URL to another origin", async () => {
    answer = (_request, response) =>
      response.writeHead(302, { location: `${other.url}/?k=${encodeURIComponent(KEY)}` }).end();
    expect(await (await (await gateway.open()).fetch("/api/github/a")).json()).toMatchObject({
      status: 502,
      detail: expect.stringContaining("redirected to another origin"),
    });
    expect(other.requests).toEqual([]);
  });

  test("may stand in the URL, and show in no reply, transcript or log", async () => {
    answer = ({ url }, response) =>
      response.writeHead(400, { "x-echo": `${url} ${KEY}`, "set-cookie": "id=1" }).end(`${url} ${KEY}`);
    const session = await gateway.open();
    const response = await session.fetch("/api/bot/send?key=mine&a=1");
    expect(api.requests[0].url).toBe(`/bot${BOT}/send?a=1&key=${BOT}`);
    const seen = JSON.stringify([[...response.headers], await response.text(), await callsOf(session), gateway.log()]);
    for (const secret of [KEY, BOT, "set-cookie"]) expect(seen).not.toContain(secret);
  });

  test("are concealed across the chunks of a stream, which still flows", async () => {
    let far;
    answer = (_request, response) => void (far = response).write(`data: 1\n\n${KEY.slice(0, 7)}`);
    const response = await (await gateway.open()).fetch("/api/github/x");
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    expect((await reader.read()).value).toBe("data: 1\n\n");
    far.end(`${KEY.slice(7)} real`);
    let rest = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) rest += read.value;
    expect(rest).toBe(`${STARS} real`);
  });

  test("are concealed in a long or compressed reply, and one that cannot be searched is refused", async () => {
    const session = await gateway.open();
    const long = `${KEY} and `.repeat(100_000);
    for (const [headers, body] of [
      [{ "content-length": long.length }, long],
      [{ "content-encoding": "gzip" }, gzipSync(long)],
    ]) {
      answer = (_request, response) => response.writeHead(200, headers).end(body);
      expect((await (await session.fetch("/api/github/x")).text()) === long.replaceAll(KEY, STARS)).toBe(true);
    }
    answer = (_request, response) => response.writeHead(200, { "content-encoding": "deflate" }).end(deflateSync(KEY));
    expect((await session.fetch("/api/github/x")).status).toBe(502);
  });

  test("are concealed wherever a stream is cut", () => {
    const secrets = new Secrets(["ababac", KEY]);
    const piece = fc.constantFrom("ab", "aba", "c", "ababac", KEY, encodeURIComponent(KEY), KEY.replace("/", "\\/"));
    fc.assert(
      fc.property(fc.array(piece), fc.integer({ min: 1, max: 30 }), (pieces, size) => {
        const text = pieces.join("");
        let [passed, held] = ["", ""];
        for (let at = 0; at < text.length; at += size) {
          const chunk = Buffer.from(held + text.slice(at, at + size));
          const sure = chunk.length - secrets.concealBytes(chunk);
          [passed, held] = [passed + chunk.toString("utf8", 0, sure), chunk.toString("utf8", sure)];
        }
        expect(passed + held).toBe(secrets.conceal(text));
        expect(passed + held).not.toMatch(/ababac|real/);
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});

test.each(["a\\u0026b+c=d/e", "a\\u0026b+c\\u003dd/e", "a\\u0026b\\u002Bc=d/e", "a&b+c=d\\/e"])(
  "a secret that a JSON writer spells %s is concealed",
  (spelling) => expect(new Secrets(["a&b+c=d/e"]).conceal(spelling)).toBe("*".repeat(spelling.length)),
);
