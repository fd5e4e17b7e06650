#!/usr/bin/env node
// The `trifence` command. A coding agent waits for a hook around every tool call, so the hook is built into this file,
// which then needs no other. All else goes to main.ts.
import { parseArgs } from "node:util";
import { HOOK_OPTIONS, runHook } from "../client/hooks/command.ts";
import { HOST_NAMES } from "../client/hooks/hosts/index.ts";
import { messageOf } from "../core/errors.ts";

const [command, host = "", ...args] = process.argv.slice(2);

async function answerEvent(): Promise<void> {
  await runHook(host, parseArgs({ args, options: HOOK_OPTIONS }).values);
}

if (command === "hook" && HOST_NAMES.includes(host) && !args.includes("--help") && !args.includes("-h")) {
  answerEvent().catch((error: unknown) => {
    console.error(`trifence: ${messageOf(error)}`);
    process.exitCode = 2;
  });
} else void import("./main.ts");
