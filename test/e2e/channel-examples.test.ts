import { execFile } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { startHttpServer } from "../support/servers.ts";

async function run(name: string, variables = {}) {
  const gateway = await startGateway(readFileSync(`examples/${name}/trifence.yaml`, "utf8"), variables);
  onTestFinished(() => gateway.stop());
  const env = { TRIFENCE_URL: gateway.url, TRIFENCE_HARNESS_KEY: gateway.harnessKey, ...variables };
  const { stdout } = await promisify(execFile)(process.execPath, [`examples/${name}/agent.js`], { env });
  return { stdout, gateway };
}

test("the http example is refused only its last reply", async () => {
  expect((await run("http")).stdout).toMatch(/^(?:ran .*\n){5}refused +reply to the customer: trifecta.*\n$/);
});

test("the upstream example is refused only its last comment", async () => {
  const { port, close } = await startHttpServer();
  await close();
  const { stdout } = await run("upstream", { GITHUB_PORT: String(port), GITHUB_TOKEN: "not-a-real-token" });
  expect(stdout).toMatch(/^(?:ran .*\n){4}refused +comment: trifecta.*\n$/);
});

test("the email example sends one mail, and is refused the blind copy", async () => {
  const { stdout, gateway } = await run("email");
  expect(stdout).toMatch(/^(?:ran .*\n){2}refused +add a blind copy: trifecta.*\n$/);
  expect(readdirSync(gateway.outbox)).toHaveLength(1);
});
