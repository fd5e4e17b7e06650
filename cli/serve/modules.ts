import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { ModuleDefinition } from "miniflare";
import type { PolicyFile } from "../../core/index.ts";

/** Here the log is a pipe, and a write for each line would cost more than the decision. Lines go 20 ms at a time. */
const BATCHED_LOG = `const print = console.log;
  const lines = [];
  let due = 0;
  function flush() {
    due = 0;
    if (lines.length > 0) print(lines.splice(0).join("\\n"));
  }
  console.log = (line) => {
    lines.push(line);
    if (Date.now() < due) return;
    due = Date.now() + 20;
    setTimeout(flush, 20);
  };`;

/**
 * Opening a session makes a file, which holds up the one thread. A burst could keep the runtime from its sockets for the
 * 5 s after which it resets them. So openings queue in four lanes, with a pause in which sockets are read.
 * The long timer shows the runtime that a queued request is not hung, and the short one lets a lane pass a slow client.
 */
const PACED_FETCH = `const lanes = [null, null, null, null];
  function pacedFetch(request, env, context) {
    if (!request.url.endsWith("/v1/sessions")) return gateway.fetch(request, env, context);
    const turn = Promise.race([lanes.shift(), scheduler.wait(30000)]).then(() => scheduler.wait(1));
    const reply = turn.then(() => gateway.fetch(request, env, context));
    lanes.push(turn.then(() => Promise.race([reply, scheduler.wait(100)])));
    context.waitUntil(lanes.at(-1));
    return reply;
  }`;

/** The same Worker that is deployed, with the policy's files built in. */
export function modulesFor({ sources }: PolicyFile): { modulesRoot: string; modules: ModuleDefinition[] } {
  const main = `import { createGateway } from "./trifence.js";
    ${BATCHED_LOG}
    const gateway = createGateway({ policy: ${JSON.stringify(Object.fromEntries(sources))} });
    export const { TrifenceSession, TrifenceDirectory } = gateway;
    ${PACED_FETCH}
    export default { fetch: pacedFetch };`;
  const bundle = readFileSync(createRequire(import.meta.url).resolve("trifence/worker"), "utf8");
  return {
    modulesRoot: "/",
    modules: [
      { type: "ESModule", path: "/main.js", contents: main },
      { type: "ESModule", path: "/trifence.js", contents: bundle },
    ],
  };
}
