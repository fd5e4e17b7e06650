import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import { Miniflare } from "miniflare";
import { unstable_getMiniflareWorkerOptions as optionsIn } from "wrangler";
import { connect } from "./gateway.ts";

export const KEYS = { TRIFENCE_KEY: "operator-key-for-tests", TRIFENCE_HARNESS_KEY: "harness-key-for-tests" };

/** Runs just what `wrangler deploy` would upload from a project's folder, with the bindings of its wrangler.toml. */
export async function startDeployed(folder: string, secrets: Record<string, string> = KEYS) {
  const out = mkdtempSync(join(tmpdir(), "trifence-deploy-"));
  const config = resolve(folder, "wrangler.toml");
  const wrangler = [resolve("node_modules/wrangler/bin/wrangler.js"), "deploy", "--dry-run", "--outdir", out];
  await promisify(execFile)(process.execPath, wrangler, { cwd: folder });

  const { workerOptions, main } = optionsIn(config);
  const { compatibilityDate, compatibilityFlags, durableObjects } = workerOptions;
  const texts = readdirSync(out).filter((name) => name.endsWith(".yaml"));
  const runtime = new Miniflare({
    host: "127.0.0.1",
    cf: false,
    compatibilityDate,
    compatibilityFlags,
    durableObjects,
    bindings: secrets,
    modulesRoot: out,
    modules: [
      { type: "ESModule", path: join(out, basename(main).replace(/\.ts$/, ".js")) },
      ...texts.map((name) => ({ type: "Text", path: join(out, name) })),
    ],
    handleRuntimeStdio: (...streams) => streams.forEach((stream) => stream.resume()),
  });
  const url = (await runtime.ready).origin;
  return {
    url,
    /** The gateway's API, under the path that it is mounted at. */
    at: (base = "") =>
      connect({ url: url + base, operatorKey: KEYS.TRIFENCE_KEY, harnessKey: KEYS.TRIFENCE_HARNESS_KEY }),
    stop: () => runtime.dispose().finally(() => rmSync(out, { recursive: true })),
  };
}
