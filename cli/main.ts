#!/usr/bin/env node
import { join } from "node:path";
import { InputError } from "../core/errors.ts";
import manifest from "../package.json" with { type: "json" };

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
    load: () => import("./check.ts"),
  },
  scan: { summary: "Find agents with all three legs in workflows and agent settings", load: () => import("./scan.ts") },
  test: { summary: "Run a policy's tests", load: () => import("./test.ts") },
  init: { summary: "Write a policy file and a workflow, hook settings or a Worker", load: () => import("./init.ts") },
  lint: {
    summary: "Validate a policy file and show which tools can complete a trifecta",
    load: () => import("./lint.ts"),
  },
  run: { summary: "Run an agent with its requests to the model guarded", load: () => import("./run.ts") },
  serve: { summary: "Run the gateway on this machine", load: () => import("./serve.ts") },
  approvals: { summary: "List and answer the calls that wait for a person", load: () => import("./approvals.ts") },
  export: { summary: "Fetch the transcripts of a gateway's sessions", load: () => import("./export.ts") },
  audit: { summary: "Print a gateway's audit log", load: () => import("./audit.ts") },
  mcp: {
    summary: "Guard a local MCP server that speaks over standard input and output",
    load: () => import("./mcp.ts"),
  },
  hook: { summary: "Answer a coding agent's hook, or start or stop its gateway", load: () => import("./hook.ts") },
};

const USAGE = `Usage: trifence <command> [options]

${Object.entries(COMMANDS)
  .map(([name, { summary }]) => `  ${name.padEnd(11)}${summary}`)
  .join("\n")}

"trifence <command> --help" lists a command's options.`;

/** Node's own words for an unknown option are about quoting, and name neither the command nor its help. */
function explainOptions(name: string, error: unknown): unknown {
  const { code, message } = Object(error) as NodeJS.ErrnoException;
  if (typeof code !== "string" || !code.startsWith("ERR_PARSE_ARGS")) return error;
  const unknown = /^Unknown option '(.*?)'/.exec(message)?.[1];
  const fault = unknown === undefined ? message.replace(/\.$/, "") : `${name} has no option ${unknown}`;
  return new InputError(`${fault}. See "trifence ${name} --help".`);
}

async function main([name, ...args]: string[]): Promise<number> {
  if (name === "help" && args[0] !== undefined) return main([args[0], "--help"]);
  if (name === "--help" || name === "-h" || name === "help") {
    console.log(USAGE);
    return 0;
  }
  if (name === "--version" || name === "-v") {
    console.log(manifest.version);
    return 0;
  }
  if (name === undefined) throw new InputError(`a command is needed.\n\n${USAGE}`);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw new InputError(`there is no command ${JSON.stringify(name)}.\n\n${USAGE}`);
  try {
    return await (await command.load()).run(args);
  } catch (error) {
    throw explainOptions(name, error);
  }
}

function isUsersMistake(error: unknown): error is Error {
  return (error as NodeJS.ErrnoException).code === "ERR_TRIFENCE_INPUT";
}

function reportFailure(error: unknown): number {
  console.error("trifence:", isUsersMistake(error) ? error.message : error);
  // Never status 1, which means that a call was refused.
  return 2;
}

// Node 22 and later can keep compiled code. Its default folder is a shared one that a guarded agent could write to, so
// the cache goes beside the code, and is left out where that is read-only.
const loader = process.getBuiltinModule("node:module") as { enableCompileCache?(folder: string): unknown };
loader.enableCompileCache?.(join(import.meta.dirname, ".cache"));

void main(process.argv.slice(2))
  .catch(reportFailure)
  .then((status) => (process.exitCode = status));
