import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startGateway } from "../cli/serve/start.ts";
import { homeDataDir } from "../client/data-dir.ts";
import { defaultPolicyFile } from "../core/index.ts";
import { median } from "./median.ts";
import type { Row } from "./row.ts";

const ROUNDS = 41;
const HOOK = ["dist/cli/trifence.cjs", "hook", "claude-code", "--host-pid", String(process.pid)];

/** A hook's whole process, with its round trip to a local gateway, beside a Node process that does nothing. */
export async function run(): Promise<Row[]> {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "trifence-bench-")));
  // Both processes get only these, since a variable such as NODE_EXTRA_CA_CERTS slows Node itself and flatters the ratio.
  const env = { CLAUDE_PROJECT_DIR: cwd, HOME: cwd };
  const gateway = await startGateway({ file: await defaultPolicyFile(), data: homeDataDir(cwd, cwd) });
  const time = (args: string[], event?: object): number => {
    const input = event && JSON.stringify({ session_id: "bench", cwd, ...event });
    const start = performance.now();
    const reply = execFileSync(process.execPath, args, { input, env, encoding: "utf8" });
    if (event && reply !== "{}") throw new Error(`the hook objected: ${reply}`);
    return performance.now() - start;
  };
  try {
    time(HOOK, { hook_event_name: "SessionStart", source: "startup" });
    const rounds = Array.from({ length: ROUNDS }, (_, nth) => {
      const read = { tool_name: "Read", tool_input: { file_path: join(cwd, `${nth}.txt`) }, tool_use_id: `c${nth}` };
      return {
        bare: time(["-e", "0"]),
        call: time(HOOK, { hook_event_name: "PreToolUse", ...read }),
        result: time(HOOK, { hook_event_name: "PostToolUse", ...read, tool_response: "a line.\n".repeat(125_000) }),
      };
    });
    const usual = (key: "bare" | "call" | "result"): number => median(rounds.map((round) => round[key]));
    const baseline = { beside: "`node -e 0`", theirs: usual("bare"), unit: "ms" };
    return [
      { what: "A hook on a call, whole process", ours: usual("call"), ...baseline, target: 1.5 },
      { what: "A hook on a 1 MB result, whole process", ours: usual("result"), ...baseline },
    ];
  } finally {
    await gateway.stop();
    rmSync(cwd, { recursive: true });
  }
}
