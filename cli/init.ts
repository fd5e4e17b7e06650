import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { DEFAULT_POLICY } from "../check/options.ts";
import { NO_TRANSCRIPT, count, formatRemark } from "../check/reports/wording.ts";
import { STATUS, exitStatus } from "../check/status.ts";
import { DEFAULT_TESTS } from "../check/policy-tests/format.ts";
import { InputError, messageOf } from "../core/index.ts";
import { DEFAULT_PRESETS } from "../core/presets/index.ts";
import { HOST_NAMES } from "../client/hooks/hosts/index.ts";
import { hookSettings } from "../client/hooks/settings.ts";
import { draftFrom } from "./init/draft.ts";
import { policyText } from "./init/policy-text.ts";
import { starterTests } from "./init/starter-tests.ts";
import { surveyTranscripts, type Tools } from "./init/survey.ts";
import { surveyToolList } from "./init/tool-list.ts";
import { workerScaffold } from "./init/worker.ts";
import { WORKFLOW, workflowText } from "./init/workflow.ts";
import { findPolicy, loadPolicy } from "./policy.ts";

const HELP = `Usage: trifence init [PATH...] [options]

Writes ${DEFAULT_POLICY}, with labels to review; ${DEFAULT_TESTS}, with two tests of it;
and ${WORKFLOW}. It overwrites nothing.
A path is a transcript, a folder or glob of them, or an MCP server's answer to tools/list.
With none, the policy extends every preset.

  --personal      The agent works for the person whose data it reads, so data may go where they say
  --server NAME   Name the tools of a tool list mcp__NAME__tool, as the gateway and agents do
  --hooks AGENT   In place of the workflow, add hooks for a coding agent:
                  ${HOST_NAMES.join(", ")}
  --worker        In place of the workflow, write a Cloudflare Worker that runs the gateway`;

const OPTIONS = {
  personal: { type: "boolean" },
  server: { type: "string" },
  hooks: { type: "string" },
  worker: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

function write(path: string, text: string, flag: "w" | "wx"): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag });
  } catch (error) {
    throw new InputError(`cannot write ${path} (${messageOf(error)})`);
  }
}

function create(path: string, text: string): boolean {
  const isNew = !lstatSync(path, { throwIfNoEntry: false });
  if (isNew) write(path, text, "wx");
  console.log(isNew ? `Wrote ${path}` : `Kept ${path}, which already exists`);
  return isNew;
}

/** Tests of the policy as it now stands. One that does not load is for `lint` to explain. */
async function createStarterTests(policyPath: string): Promise<void> {
  const file = await loadPolicy(policyPath).catch(() => undefined);
  if (file) create(DEFAULT_TESTS, starterTests(file));
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals: paths } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const hooks = values.hooks === undefined ? undefined : hookSettings(values.hooks, process.cwd());

  const hasNoInput = paths.length === 0 && !values.worker && !hooks;
  const defaults = values.hooks ? [values.hooks] : hasNoInput ? [...DEFAULT_PRESETS] : [];
  let status: number = STATUS.clean;
  let programs: ReadonlyMap<string, number> | undefined;
  const tools: Tools = new Map();
  const transcripts = paths.filter((path) => !surveyToolList(path, values.server, tools));
  if (transcripts.length > 0) {
    const { outcome, untrustedPrompt, programs: seen } = await surveyTranscripts(transcripts, tools);
    programs = seen;
    // The action's push script runs through Bash, so no tool's name shows that its preset is needed.
    if (untrustedPrompt && tools.has("Bash")) defaults.push("claude-code-action");
    for (const remark of outcome.errors) console.error(`trifence: ${formatRemark(remark)}`);
    if (outcome.summary.files === 0 && outcome.errors.length === 0) console.error(`trifence: ${NO_TRANSCRIPT}`);
    status = exitStatus(outcome, "never");
    // One damaged file need not stop the rest: a tool that it hid stays unlisted, which is strict.
    if (status !== STATUS.clean && tools.size === 0) {
      console.error("trifence: nothing was written.");
      return status;
    }
  }

  const draft = draftFrom(tools, { presets: defaults, programs, personal: values.personal });
  const policyPath = findPolicy(undefined) ?? DEFAULT_POLICY;
  const isNew = create(policyPath, policyText(draft));
  await createStarterTests(policyPath);
  if (hooks?.text !== undefined) write(hooks.path, hooks.text, "w");
  if (hooks)
    console.log(hooks.text === undefined ? `${hooks.path} has the hooks already` : `Added the hooks to ${hooks.path}`);
  if (values.worker) for (const [path, text] of Object.entries(workerScaffold())) create(path, text);
  if (!hooks && !values.worker) create(WORKFLOW, workflowText(transcripts));

  const review = isNew && draft.labels.size > 0 ? `the labels of ${count(draft.labels.size, "tool")} in ` : "";
  console.log(
    [
      `\nNext: review ${review}${policyPath}, then run "trifence lint" and "trifence test".`,
      ...(hooks?.notes ?? []),
    ].join("\n"),
  );
  if (hooks && !isNew && !readFileSync(policyPath, "utf8").includes(values.hooks as string)) {
    console.log(`Add ${values.hooks} to "extends" in ${policyPath}, or this agent's tools count as unlisted.`);
  }
  if (values.worker) console.log("The steps to deploy are at the top of wrangler.toml.");
  if (!isNew && draft.labels.size > 0) console.log(`\nThis is what would have been written:\n\n${policyText(draft)}`);
  return status;
}
