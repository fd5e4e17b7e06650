import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

test("the check runs with no code cache or a damaged one, and writes a good one", () => {
  const folder = mkdtempSync(join(tmpdir(), "trifence-compiled-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync("dist/cli", folder, { recursive: true, filter: (path) => !path.endsWith(".cache") });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "run.jsonl"), '{"type":"call","session":"s","id":"c1","tool":"a","args":{}}\n');
  const callsChecked = () => {
    const { stdout } = spawnSync(process.execPath, ["main.js", "check", "*.jsonl", "--format", "json"], {
      cwd: folder,
    });
    return JSON.parse(stdout).summary.calls;
  };

  expect(callsChecked()).toBe(1);
  const cache = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".cache")),
  );
  writeFileSync(cache, "damaged");
  expect(callsChecked()).toBe(1);
  expect(statSync(cache).size).toBeGreaterThan(10_000);
});
