import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { findDataDir, readGatewayRecord, recordPath } from "../client/data-dir.ts";
import { HOOK_OPTIONS, runHook } from "../client/hooks/command.ts";
import { HOST_NAMES } from "../client/hooks/hosts/index.ts";
import { ensureGateway, stopGateway } from "../client/hooks/local-gateway.ts";
import { share } from "../client/hooks/share.ts";
import { InputError } from "../core/errors.ts";

const HELP = `Usage: trifence hook <${HOST_NAMES.join("|")}> [options]
       trifence hook start|stop [--data DIR]
       trifence hook share [MCP_SERVER...] [--data DIR]

Answers one hook event, given as JSON on standard input, by asking the gateway. It starts
the local gateway if none runs, and refuses if it cannot. "trifence init --hooks HOST" makes
the host run it.

"start" starts the local gateway in the background, and prints its address. "stop" stops it,
so that the next hook starts it with the policy as it is now. Sessions are kept.

"share" opens a session for the hooks and the other channels to use together, and prints
its variables for the shell's eval. Name the MCP servers that already pass the gateway.

  --project DIR       The workspace. Default: the one that the host names, else this folder
  --data DIR          The gateway's data folder. Default: the project's folder in ~/.trifence
  --untrusted-prompt  Prompts carry an outsider's text, such as an issue
  --host-pid PID      The host's process, so that a cleared conversation keeps its session

Environment (for Gemini CLI on GitHub Actions, put GEMINI_CLI_ before each name):
  TRIFENCE_URL, TRIFENCE_HARNESS_KEY  A gateway other than the local one
  TRIFENCE_UNTRUSTED_PROMPT           1 is the same as --untrusted-prompt. Default: 1 on GitHub Actions, else 0
  TRIFENCE_INTENT, TRIFENCE_VARS      A new session's intent, and its vars as a JSON object`;

async function start(chosen: string | undefined): Promise<string> {
  if (process.env.TRIFENCE_URL)
    throw new InputError("TRIFENCE_URL names the hooks' gateway. Unset it to start one here.");
  await ensureGateway(process.cwd(), chosen);
  const data = chosen ?? findDataDir();
  const { url, operatorKey, policy = "the built-in presets" } = readGatewayRecord(data);
  const key = operatorKey ? `"operatorKey" in ${recordPath(data)}` : "$TRIFENCE_KEY";
  return `Trifence is listening on ${url}\n\n  Console  ${url}/console\n  Key      ${key}\n  Policy   ${policy}\n  Data     ${data}`;
}

async function stop(chosen: string | undefined): Promise<string> {
  return (await stopGateway(chosen ?? findDataDir())) ? "Stopped the gateway." : "No gateway is running.";
}

export async function run(args: string[]): Promise<number> {
  const options = { ...HOOK_OPTIONS, help: { type: "boolean", short: "h" } } as const;
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options });
  const [name, ...servers] = positionals;
  const data = values.data && resolve(values.data);
  if (values.help) console.log(HELP);
  else if (name === "share") console.log(await share(servers, data));
  else if (name === undefined || servers.length > 0) throw new InputError(`name one host.\n\n${HELP}`);
  else if (name === "start") console.log(await start(data));
  else if (name === "stop") console.log(await stop(data));
  else if (name === "gateway") await (await import("./hook-gateway.ts")).runBackgroundGateway(data);
  else await runHook(name, values);
  return 0;
}
