import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { check } from "../check/check.ts";
import { compareVerdicts } from "../check/compare/verdicts.ts";
import { oneOf, parseVars } from "../check/options.ts";
import { Timelines } from "../check/reports/timelines.ts";
import { FAIL_ON, exitStatus } from "../check/status.ts";
import { InputError } from "../core/index.ts";
import { BASELINE_OPTIONS, openBaseline } from "./baseline.ts";
import { loadPolicy } from "./policy.ts";
import { FORMATS, parseFormat, printReport } from "./report.ts";
import { withProgress } from "./terminal.ts";

const HELP = `Usage: trifence check PATH... [options]

Replays recorded transcripts and reports the calls that the policy would refuse.
A path is a file, a folder, a glob, or - for standard input.

  --policy FILE          Default: trifence.yaml or .yml, else the built-in presets
  --format FORMAT        ${FORMATS.join(", ")}. Default: text
  --fail-on VERDICT      ask (the default: ask or deny), deny, or never
  --untrusted-prompt     An outsider wrote part of each prompt. Assumed for claude-code-action
  --trusted-prompt       Do not assume so
  --var NAME=VALUE       A fact that conditions read as vars.NAME. May be repeated
  --baseline FILE        Accepted findings, which fail nothing
  --accept REASON        Add this run's violations to the baseline, with this reason
  --accept-by subject    Have the new entries match by tool, rule and subject, so that they hold in later runs
  --compare OLD_POLICY   Also list the calls whose verdict is another under this policy

Exit status: 0 clean; 1 a call was denied or lacked an approval;
2 bad usage, policy or transcript; 3 no transcript found.

Examples:
  trifence check ~/.claude/projects
  trifence check runs --var visibility=public --format html > report.html
  trifence check runs --baseline trifence-baseline.json --accept "Reviewed before adoption"`;

const OPTIONS = {
  policy: { type: "string" },
  format: { type: "string", default: "text" },
  "fail-on": { type: "string", default: "ask" },
  "untrusted-prompt": { type: "boolean" },
  "trusted-prompt": { type: "boolean" },
  var: { type: "string", multiple: true },
  ...BASELINE_OPTIONS,
  compare: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

const threadScript = pathToFileURL(join(import.meta.dirname, "check-thread.js"));

export async function run(args: string[]): Promise<number> {
  const { values, positionals: paths } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (paths.length === 0) throw new InputError(`name the transcripts to check.\n\n${HELP}`);
  if (values["untrusted-prompt"] && values["trusted-prompt"]) {
    throw new InputError("give --untrusted-prompt or --trusted-prompt, not both.");
  }
  if (values.compare !== undefined && paths.includes("-")) {
    throw new InputError("--compare reads each transcript twice, so save standard input to a file first.");
  }
  const withBaseline = openBaseline(values);
  const format = parseFormat(values.format);
  const failOn = oneOf("--fail-on", values["fail-on"], FAIL_ON);
  const vars = parseVars(values.var ?? []);
  const untrustedPrompt = values["trusted-prompt"] ? false : values["untrusted-prompt"];

  const file = await loadPolicy(values.policy);
  const oldFile = values.compare === undefined ? undefined : await loadPolicy(values.compare);
  const timelines = format === "html" ? new Timelines() : undefined;

  const options = { paths, vars, untrustedPrompt, threadScript };
  const found = await withProgress((onProgress) => check({ ...options, file, onStep: timelines?.record, onProgress }));
  const old = oldFile && (await withProgress((onProgress) => check({ ...options, file: oldFile, onProgress })));
  const outcome = withBaseline(old ? compareVerdicts(old, found) : found);
  await printReport(outcome, format, timelines?.all);
  return exitStatus(outcome, failOn);
}
