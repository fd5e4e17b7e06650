// `trifence run` guards one command through the model channel: it starts a gateway, points the command's SDKs at it,
// asks in the terminal about held calls, and ends with a summary.
import { spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { parseVars } from "../check/options.ts";
import { findRepository } from "../client/checkout.ts";
import { DATA_DIR_NAME } from "../client/data-dir.ts";
import { GatewayClient } from "../client/gateway.ts";
import { isPromptUntrusted } from "../client/hooks/environment.ts";
import { InputError, messageOf, type JsonObject, type PolicyFile } from "../core/index.ts";
import type { ToolDefinition } from "./init/tool-list.ts";
import { findPolicy } from "./policy.ts";
import { startDetached } from "./run/detach.ts";
import { collectTools, offerPolicy, suggestLabels } from "./run/draft.ts";
import { adaptCommand, buildEnvironment, KEY_VARIABLES, type Environment } from "./run/environment.ts";
import { loadRunPolicy } from "./run/policy.ts";
import { Summary } from "./run/summary.ts";
import { askAboutHeldCall, isAttended } from "./run/terminal.ts";
import { startGateway, type RunningGateway } from "./serve/start.ts";

const HELP = `Usage: trifence run [options] -- COMMAND [ARG...]

Runs an agent, in any language, with its requests to the model guarded. The agent needs no change if its SDK takes
the base URL and key from the environment. It is given a session token in place of the real key.

  --policy FILE       The policy file. Default: trifence.yaml. With none, calls are observed and not refused.
  --var NAME=VALUE    A variable of the session, for the policy's conditions. Can be repeated.
  --intent NAME       The session's intent.
  --transcript FILE   Save the session's transcript, for trifence check.

The provider is the one under gateway.models, or else comes from ${KEY_VARIABLES},
with OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL if that is set.

Set TRIFENCE_UNTRUSTED_PROMPT=1 if the prompt carries an outsider's text. On GitHub Actions that is the default.

The exit status is the command's.`;

const NO_TERMINAL = "  A call needed approval, but there was no terminal to ask in. Run this in one to be asked.";

const POLL_MS = 200;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface Job {
  command: string[];
  opening: { intent: string | undefined; vars: JsonObject };
  transcript: string | undefined;
}

interface Ending {
  status: number;
  /** The unlisted tools that got a call refused. */
  unlisted: string[];
}

async function start(command: string[], env: Environment): Promise<ChildProcess> {
  const [program = "", ...args] = adaptCommand(command, env);
  const child = spawn(program, args, { env, stdio: "inherit" });
  await once(child, "spawn").catch((error: unknown) => {
    throw new InputError(`cannot run ${JSON.stringify(program)} (${messageOf(error)}).`);
  });
  for (const signal of SIGNALS) {
    // Miniflare's own handler would end this process before the command has ended and the summary is out.
    process.removeAllListeners(signal);
    // A terminal sends Ctrl-C to the command itself.
    process.on(signal, () => (signal === "SIGINT" && isAttended() ? undefined : child.kill(signal)));
  }
  return child;
}

const cannotSave = (path: string, error: unknown): InputError =>
  new InputError(`cannot save the transcript to ${path} (${messageOf(error)}).`);

/** The session is gone once the run ends, so a bad path must show before the command starts. */
function checkWritable(path: string): void {
  try {
    appendFileSync(path, "", { mode: 0o600 });
  } catch (error) {
    throw cannotSave(path, error);
  }
}

async function saveTranscript({ url, operatorKey }: RunningGateway, session: string, path: string): Promise<void> {
  try {
    const headers = { authorization: `Bearer ${operatorKey}` };
    const response = await fetch(`${url}/v1/sessions/${session}/transcript`, { headers });
    if (!response.ok || !response.body) throw new Error(`the gateway answered ${response.status}`);
    await writeFile(path, response.body, { mode: 0o600 });
  } catch (error) {
    throw cannotSave(path, error);
  }
}

async function guard(
  gateway: RunningGateway,
  file: PolicyFile,
  { command, opening, transcript }: Job,
): Promise<Ending> {
  const { url, operatorKey } = gateway;
  const operator = new GatewayClient({ url, key: operatorKey });
  const place = { workspace: process.cwd(), repository: findRepository(process.cwd()), gateway: url };
  const legs = isPromptUntrusted() ? (["untrusted"] as const) : undefined;
  const { id, token } = await operator.openSession({ ...opening, legs, vars: { ...place, ...opening.vars } });
  const summary = new Summary(operator, id);
  const child = await start(command, buildEnvironment(process.env, file.gateway, url, token));
  const exit = once(child, "exit");
  // If the gateway has gone, the command's requests fail, and the summary has all up to then.
  const update = (): Promise<void> => summary.update().catch(() => undefined);
  while (!(await Promise.race([exit, pause(POLL_MS)]))) {
    await update();
    if (summary.hasPending && isAttended()) await askAboutHeldCall(operator, child).catch(() => undefined);
  }
  await update();
  console.error(`\n${summary.toString()}`);
  if (summary.hasPending && !isAttended()) console.error(NO_TERMINAL);
  if (transcript !== undefined) await saveTranscript(gateway, id, transcript);
  const status = child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGTERM"];
  return { status, unlisted: summary.unlisted };
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals: command } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      policy: { type: "string" },
      var: { type: "string", multiple: true, default: [] },
      intent: { type: "string" },
      transcript: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (command.length === 0) throw new InputError("run needs a command, as in: trifence run -- python agent.py");
  const job = {
    command,
    opening: { intent: values.intent, vars: parseVars(values.var) },
    transcript: values.transcript,
  };
  const policy = findPolicy(values.policy);
  const file = await loadRunPolicy(policy, process.env, isAttended());
  if (job.transcript !== undefined) checkWritable(job.transcript);
  if (file.gateway.observe) {
    const why = policy === undefined ? "There is no trifence.yaml" : "gateway.observe is on";
    console.error(`${why}, so Trifence only observes this run: nothing is refused.\n`);
  }

  const folder = mkdtempSync(join(tmpdir(), "trifence-run-"));
  const tools: ToolDefinition[] = [];
  // Keys that are given to the gateway are not written to its folder, where the command could read them.
  const keys = { TRIFENCE_KEY: randomBytes(24).toString("hex"), TRIFENCE_HARNESS_KEY: randomBytes(24).toString("hex") };
  let outcome: Ending;
  try {
    const gateway = await startDetached(() =>
      startGateway({
        file,
        data: join(folder, DATA_DIR_NAME),
        env: { ...process.env, ...keys },
        pipeLog(decisions, errors) {
          collectTools(decisions, tools);
          errors.resume();
        },
      }),
    );
    outcome = await guard(gateway, file, job).finally(gateway.stop);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  if (policy === undefined) await offerPolicy(tools);
  else
    await suggestLabels(
      tools.filter(({ name }) => outcome.unlisted.includes(name)),
      policy,
    );
  return outcome.status;
}
