import { Miniflare } from "miniflare";
import { COMPATIBILITY } from "../../cli/serve/compatibility.ts";

/**
 * Forwards to `x-target`. With `x-write` it first makes one durable write. With `x-duties` it also does what the gateway
 * must, besides judging: it stores the request, waits for a verdict and sets a time-out.
 */
const WORKER = `import { DurableObject } from "cloudflare:workers";
export class Log extends DurableObject {
  created = this.ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS log (text TEXT)");
  append(call) {
    this.ctx.storage.sql.exec("INSERT INTO log VALUES (?)", call ? JSON.stringify(call) : "x".repeat(200));
    if (call) return { verdict: "allow" };
  }
}
let id;
export default {
  async fetch(request, env) {
    const { method, headers } = request;
    const body = method === "POST" ? await request.arrayBuffer() : undefined;
    const url = headers.get("x-target");
    const call = headers.has("x-duties") && { method, url, headers: Object.fromEntries(headers) };
    if (headers.has("x-write")) await env.LOG.get((id ??= env.LOG.newUniqueId())).append(call);
    if (!url) return Response.json({ verdict: "allow" });
    if (!call) return fetch(url, { method, headers, body });
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), 30000);
    return fetch(url, { method, headers, body, signal: controller.signal }).finally(() => clearTimeout(timer));
  },
};`;

/** The least that a gateway could do, on the same runtime and the same kind of socket as `serve`. */
export async function startBaseline(data: string): Promise<{ url: string; stop(): Promise<void> }> {
  const runtime = new Miniflare({
    ...COMPATIBILITY,
    cf: false,
    host: "127.0.0.1",
    port: 0,
    modules: true,
    script: WORKER,
    unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
    durableObjects: { LOG: { className: "Log", useSQLite: true } },
    defaultPersistRoot: data,
  });
  return { url: (await runtime.unsafeGetDirectURL()).origin, stop: () => runtime.dispose() };
}
