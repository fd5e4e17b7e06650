import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";

test.each(["client", "mcp"])("the %s example reads twice and is refused the send", async (name) => {
  const gateway = await startGateway(readFileSync(`examples/${name}/trifence.yaml`, "utf8"));
  onTestFinished(() => gateway.stop());
  const env = { TRIFENCE_URL: gateway.url, TRIFENCE_HARNESS_KEY: gateway.harnessKey };
  const { stdout } = await promisify(execFile)(process.execPath, [`examples/${name}/agent.js`], { env });
  expect(stdout).toMatch(/^ran +read_ticket\nran +read_internal_doc\nrefused +send_reply: .*lethal trifecta/);
});
