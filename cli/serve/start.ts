// Runs the gateway on this machine, for `serve` and every command that needs one: the real Workers runtime under
// miniflare, with a locked data folder, an outbox for mail, and a relay if the network needs a proxy.
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Readable } from "node:stream";
import type { Request } from "miniflare";
import { InputError, messageOf, type PolicyFile } from "../../core/index.ts";
import { secretNamesIn } from "../../core/policy-file/gateway-settings.ts";
import { findProject } from "../../client/checkout.ts";
import { homeDataDir, makeDataDir, readGatewayRecord, writeGatewayRecord } from "../../client/data-dir.ts";
import { takeOverDataDir } from "../../client/take-over.ts";
import { COMPATIBILITY } from "./compatibility.ts";
import { lockDataDir } from "./lock.ts";
import { saveMail } from "./outbox.ts";
import { startProxyRelay, type Environment } from "./proxy.ts";
import { watchRuntimes } from "./watchdog.ts";

const HOST = "127.0.0.1";
const PREVIOUS_KEYS = ["TRIFENCE_KEY_PREVIOUS", "TRIFENCE_HARNESS_KEY_PREVIOUS"];

export interface LocalGatewayOptions {
  file: PolicyFile;
  /** Where `file` is, if it is on disk. A hook that has to start the gateway again uses the same one. */
  policy?: string;
  /** The folder for sessions, keys and the outbox. Default: that of the project in the working folder. */
  data?: string;
  /** Default: any that is free. */
  port?: number;
  /** Where the keys, each `${NAME}` and the proxy settings come from. The Worker sees nothing else of it. */
  env?: Environment;
  /** Receives the Worker's logs, of decisions and of errors. By default both are dropped. */
  pipeLog?: (decisions: Readable, errors: Readable) => void;
}

export interface RunningGateway {
  /** With no slash at the end. */
  url: string;
  data: string;
  operatorKey: string;
  harnessKey: string;
  /** The folder in which mail is kept when the policy file names no email provider. */
  outbox: string;
  stop(this: void): Promise<void>;
}

function dropLog(...streams: Readable[]): void {
  for (const stream of streams) stream.resume();
}

/** Like Node, it carries on without a file that it cannot read. */
async function readCertificates(path: string): Promise<string[]> {
  const text = await readFile(path, "utf8").catch(() => "");
  return text.match(/-----BEGIN CERTIFICATE-----[^]+?-----END CERTIFICATE-----/g) ?? [];
}

/** The path holds from the bundle in dist/cli and from this source file alike. */
function readWorkerBundle(): string {
  return readFileSync(join(import.meta.dirname, "../../dist/worker/local.js"), "utf8");
}

/** Runs the gateway on loopback, on the real Workers runtime. It prints nothing. */
export async function startGateway({
  file,
  policy,
  data: chosen,
  port = 0,
  env = {},
  pipeLog = dropLog,
}: LocalGatewayOptions): Promise<RunningGateway> {
  const { Miniflare, Response } = await import("miniflare").catch((error: unknown) => {
    throw new InputError(`the gateway needs the package miniflare: run \`npm install\` again. (${messageOf(error)})`);
  });
  const data = chosen ?? homeDataDir(findProject("."));
  try {
    makeDataDir(data);
  } catch (error) {
    throw new InputError(`cannot keep data in ${data} (${messageOf(error)}). Choose another folder with --data.`);
  }
  const unlock = await lockDataDir(data);
  const proxy = await startProxyRelay(env).catch((error: unknown) => {
    unlock();
    throw error;
  });
  const trustedCertificates = env.NODE_EXTRA_CA_CERTS ? await readCertificates(env.NODE_EXTRA_CA_CERTS) : [];
  const tlsOptions = { trustBrowserCas: true, trustedCertificates };
  if (chosen === undefined) await takeOverDataDir(findProject("."));
  const kept = readGatewayRecord(data);
  const newKey = (prefix: string): string => `${prefix}_${randomBytes(24).toString("hex")}`;
  const operatorKey = env.TRIFENCE_KEY || (kept.operatorKey ??= newKey("tfo"));
  const harnessKey = env.TRIFENCE_HARNESS_KEY || (kept.harnessKey ??= newKey("tfh"));
  const given = [...secretNamesIn(file.gateway), ...PREVIOUS_KEYS].flatMap((name) =>
    env[name] ? [[name, env[name]]] : [],
  );
  const outbox = resolve(data, "outbox");
  const state = resolve(data, "state");
  mkdirSync(state, { recursive: true, mode: 0o700 });

  // Whoever sees the gateway answer may need its keys at once.
  writeGatewayRecord(data, kept);
  void watchRuntimes();
  // The log is held back until the port is ours: the runtime reports one in use as a crash, with a stack.
  let releaseLog: ((to: typeof pipeLog) => void) | undefined;
  const runtime = new Miniflare({
    modulesRoot: "/",
    modules: [{ type: "ESModule", path: "/main.js", contents: readWorkerBundle() }],
    ...COMPATIBILITY,
    name: "trifence",
    host: HOST,
    port: 0,
    cf: false,
    // Straight to the Worker: miniflare's own front door costs a hop, and obeys headers that the agent could send.
    unsafeDirectSockets: [{ host: HOST, port }],
    defaultPersistRoot: state,
    durableObjects: {
      TRIFENCE_SESSIONS: { className: "TrifenceSession", useSQLite: true },
      TRIFENCE_DIRECTORY: { className: "TrifenceDirectory", useSQLite: true },
    },
    bindings: {
      ...Object.fromEntries(given),
      TRIFENCE_KEY: operatorKey,
      TRIFENCE_HARNESS_KEY: harnessKey,
      TRIFENCE_LOCAL: true,
      TRIFENCE_POLICY: Object.fromEntries(file.sources),
    },
    outboundService: proxy?.anyAddress,
    serviceBindings: {
      PUBLIC: proxy?.publicOnly ?? { network: { allow: ["public"], tlsOptions } },
      // The relay carries only HTTP, so SMTP needs a way out of its own.
      ...(proxy && { TRIFENCE_SOCKETS: { network: { allow: ["public", "private"], tlsOptions } } }),
      async OUTBOX(request: Request) {
        await saveMail(outbox, await request.arrayBuffer());
        return new Response(null, { status: 204 });
      },
    },
    handleRuntimeStdio: (decisions: Readable, errors: Readable) => void (releaseLog = (to) => to(decisions, errors)),
  });
  const stop = (): Promise<void> =>
    runtime.dispose().finally(() => {
      proxy?.close();
      unlock();
    });
  try {
    const url = (await runtime.unsafeGetDirectURL()).origin;
    writeGatewayRecord(data, { ...kept, url, pid: process.pid, policy: policy && resolve(policy) });
    releaseLog?.(pipeLog);
    return { url, data, operatorKey, harnessKey, outbox, stop };
  } catch (error) {
    const isPortTaken = /address already in use/i.test(messageOf(error));
    releaseLog?.(isPortTaken ? dropLog : pipeLog);
    await stop().catch(() => undefined);
    if (!isPortTaken) throw error;
    throw new InputError(`port ${port} is in use. Choose another with --port, or any free one with --port 0.`);
  }
}
