import { parseArgs } from "node:util";
import { oneOf } from "../check/options.ts";
import type { Remark } from "../check/outcome.ts";
import { openFolder, scan } from "../check/scan/index.ts";
import { SCAN_FAIL_ON, exitStatus } from "../check/status.ts";
import { InputError, PolicyError, defaultPolicyFile } from "../core/index.ts";
import { BASELINE_OPTIONS, openBaseline } from "./baseline.ts";
import { loadPolicy } from "./policy.ts";
import { FORMATS, parseFormat, printReport } from "./report.ts";

const HELP = `Usage: trifence scan [DIR] [options]

Finds agents that have all three legs, in a repository's workflows and agent settings.
It runs nothing, and starts no server.

  --format FORMAT        ${FORMATS.join(", ")}. Default: text
  --fail-on SEVERITY     high (the default), medium, or never
  --policy FILE          Labels for your own tools. Default: trifence.yaml in DIR, if it is there
  --baseline FILE        Accepted findings, which fail nothing
  --accept REASON        Add this run's findings to the baseline, with this reason
  --accept-by subject    Have the new entries match by agent, rule and subject

high: an outsider alone can start the agent. medium: a person must start it, on an outsider's text.
low: it rests on an MCP server that has no labels.

Exit status: 0 clean, or no agent; 1 a finding at the --fail-on level; 2 bad usage, or a file that does not parse.`;

const OPTIONS = {
  format: { type: "string", default: "text" },
  "fail-on": { type: "string", default: "high" },
  policy: { type: "string" },
  ...BASELINE_OPTIONS,
  help: { type: "boolean", short: "h" },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (positionals.length > 1) throw new InputError("name one folder to scan: the root of a repository.");
  const [root = "."] = positionals;
  const format = parseFormat(values.format);
  const failOn = oneOf("--fail-on", values["fail-on"], SCAN_FAIL_ON);
  const withBaseline = openBaseline(values);
  const files = openFolder(root);

  // A broken policy file is reported like any other, and the presets' labels stand in for it.
  const errors: Remark[] = [];
  const policy = await loadPolicy(values.policy, root).catch((error: unknown) => {
    if (!(error instanceof PolicyError)) throw error;
    for (const { line, message } of error.mistakes) errors.push({ file: error.file, line, message });
    return defaultPolicyFile();
  });
  const found = await scan(files, policy);
  const outcome = withBaseline({ ...found, errors: [...errors, ...found.errors] });
  await printReport(outcome, format);
  return exitStatus(outcome, failOn);
}
