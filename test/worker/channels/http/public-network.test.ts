import { afterAll, expect, test, vi } from "vitest";
import { startGateway } from "../../../support/gateway.ts";
import { startHttpServer } from "../../../support/servers.ts";

// Stands in for DNS: on both of the Worker's ways out, every name under .example leads to this machine.
vi.mock("miniflare", async (original) => {
  const real = await original();
  const resolver = `import worker from "./main.js";
    export * from "./main.js";
    const resolving = (send) => (url, init) => send(url.replace(/\\w+\\.example/, "localhost"), init);
    globalThis.fetch = resolving(fetch.bind(globalThis));
    export default {
      fetch: (request, env, context) =>
        worker.fetch(request, { ...env, PUBLIC: { fetch: resolving(env.PUBLIC.fetch.bind(env.PUBLIC)) } }, context),
    };`;
  class Miniflare extends real.Miniflare {
    constructor({ modules, ...options }) {
      super({ ...options, modules: [{ type: "ESModule", path: "/resolver.js", contents: resolver }, ...modules] });
    }
  }
  return { ...real, Miniflare };
});

const site = await startHttpServer();
const gateway = await startGateway(`trusted: ["http://named.example:${site.port}/*"]`);
afterAll(() => Promise.all([gateway.stop(), site.close()]));

test("a public name that resolves to a private address is reached only if the policy names it", async () => {
  const get = async (host) => (await gateway.open()).fetch(`/http/http://${host}:${site.port}/`);
  expect(await (await get("rebound.example")).json()).toMatchObject({
    status: 502,
    detail: expect.stringContaining("allowed address"),
  });
  expect(site.requests).toEqual([]);
  expect((await get("named.example")).status).toBe(200);
});
