#!/usr/bin/env node
import { InputError } from "../core/errors.ts";
import { loadCompiled } from "./compiled.ts";

interface Runner {
  /** Gives the exit status. */
  run(args: string[]): Promise<number>;
}

interface Command {
  summary: string;
  /** Commands load on demand, so that each starts fast. */
  load(): Promise<Runner>;
}

const COMMANDS: Record<string, Command> = {
  demo: { summary: "Watch the guard stop attacks on a scripted agent", load: () => import("./demo.ts") },
  check: {
    summary: "Replay recorded transcripts and report the calls that would be refused",
    load: async () => loadCompiled(new URL("check.cjs", import.meta.url)) as Runner,
  },
  init: { summary: "Write a policy file and a workflow, hook settings or a Worker", load: () => import("./init.ts") },
  lint: {
    summary: "Validate a policy file and show which tools can complete a trifecta",
    load: () => import("./lint.ts"),
  },
  serve: { summary: "Run the gateway on this machine", load: () => import("./serve.ts") },
  approvals: { summary: "List and answer the calls that wait for a person", load: () => import("./approvals.ts") },
  mcp: {
    summary: "Guard a local MCP server that speaks over standard input and output",
    load: () => import("./mcp.ts"),
  },
  hook: { summary: "Answer a hook of Claude Code, Codex or Gemini CLI", load: () => import("./hook.ts") },
};

const USAGE = `Usage: trifence <command> [options]

${Object.entries(COMMANDS)
  .map(([name, { summary }]) => `  ${name.padEnd(11)}${summary}`)
  .join("\n")}

"trifence <command> --help" lists a command's options.`;

async function main([name, ...args]: string[]): Promise<number> {
  if (name === "--help" || name === "-h" || name === "help") {
    console.log(USAGE);
    return 0;
  }
  if (name === "--version" || name === "-v") {
    console.log((await import("../package.json", { with: { type: "json" } })).default.version);
    return 0;
  }
  if (name === undefined) throw new InputError(`a command is needed.\n\n${USAGE}`);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw new InputError(`there is no command ${JSON.stringify(name)}.\n\n${USAGE}`);
  return (await command.load()).run(args);
}

function isUsersMistake(error: unknown): error is Error {
  const code = (error as NodeJS.ErrnoException).code;
  return typeof code === "string" && /^ERR_(?:TRIFENCE_INPUT|PARSE_ARGS)/.test(code);
}

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  // Never status 1, which means that a call was refused.
  console.error("trifence:", isUsersMistake(error) ? error.message : error);
  process.exitCode = 2;
}
