import { Miniflare } from "miniflare";
import { COMPATIBILITY } from "../../cli/serve/compatibility.ts";

/** Makes as many durable writes as `x-writes` says, the first before it forwards to `x-target`, and nothing else. */
const WORKER = `import { DurableObject } from "cloudflare:workers";
export class Log extends DurableObject {
  length = 0;
  append() {
    this.ctx.storage.kv.put("log/" + String(this.length++).padStart(10, "0"), "x".repeat(200));
  }
}
let id;
export default {
  async fetch(request, env) {
    const { method, headers } = request;
    const body = method === "POST" ? await request.arrayBuffer() : undefined;
    const [writes, target] = [Number(headers.get("x-writes")), headers.get("x-target")];
    const log = writes > 0 && env.LOG.get((id ??= env.LOG.newUniqueId()));
    if (writes > 0) await log.append();
    const response = target ? await fetch(target, { method, body }) : Response.json({ verdict: "allow" });
    if (writes > 1) await log.append();
    return response;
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
