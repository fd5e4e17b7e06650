import { parseArgs } from "node:util";
import { check } from "../check/check.ts";
import { jsonSchema } from "../check/lint/json-schema.ts";
import { lintReport } from "../check/lint/report.ts";
import { LabelCoverage } from "../check/lint/unmatched.ts";
import { listWaysOut } from "../check/lint/ways-out.ts";
import { NO_TRANSCRIPT, count, formatRemark } from "../check/reports/wording.ts";
import { STATUS, exitStatus } from "../check/status.ts";
import { InputError, type PolicyFile } from "../core/index.ts";
import { findPolicy, loadPolicy } from "./policy.ts";
import { print } from "./print.ts";

const HELP = `Usage: trifence lint [FILE] [options]

Validates a policy file, trifence.yaml by default, and all that it extends. Then it says
which tools together can complete a trifecta, and which policy guards each way out.

  --policy FILE       The same as FILE
  --against PATH...   Replay these transcripts, and name each key of your labels that never matched
  --strict            Fail if a way out is unguarded
  --schema            Print the policy file's JSON Schema, for an editor

Exit status: 0 valid; 1 with --strict, a way out is unguarded; 2 missing or wrong; 3 --against found no transcript.`;

const OPTIONS = {
  policy: { type: "string" },
  against: { type: "string", multiple: true },
  strict: { type: "boolean" },
  schema: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

/** Prints the keys that never matched, and gives the status of reading the transcripts. */
async function lintAgainst(file: PolicyFile, paths: string[]): Promise<number> {
  const coverage = new LabelCoverage(file);
  const outcome = await check({ paths, file, onStep: coverage.record });
  for (const remark of outcome.errors) console.error(`trifence: ${formatRemark(remark)}`);
  if (outcome.summary.files > 0) {
    const lines = coverage.unmatched();
    const said = lines.length > 0 ? lines : ["Every key of your labels matched."];
    await print([
      `\nAgainst ${count(outcome.summary.calls, "recorded call")}:\n`,
      ...said.map((line) => `  ${line}\n`),
    ]);
  } else if (outcome.errors.length === 0) console.error(`trifence: ${NO_TRANSCRIPT}`);
  return exitStatus(outcome, "never");
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (values.schema) {
    await print([jsonSchema()]);
    return 0;
  }
  // A shell expands `--against runs/*` to many words, and no transcript is YAML.
  const more = values.against ? positionals.filter((path) => !/\.ya?ml$/i.test(path)) : [];
  const [given, ...others] = [values.policy ?? [], positionals.filter((path) => !more.includes(path))].flat();
  if (others.length > 0) throw new InputError("lint takes one policy file.");
  const path = findPolicy(given);
  if (path === undefined) throw new InputError('there is no trifence.yaml here. Name a file, or run "trifence init".');
  const file = await loadPolicy(path);
  await print([`${path} is valid. `, ...lintReport(file)]);

  const status = values.against ? await lintAgainst(file, [...values.against, ...more]) : STATUS.clean;
  const unguarded = values.strict ? listWaysOut(file).filter(({ guarded }) => guarded === "never") : [];
  if (unguarded.length > 0)
    console.error(`trifence: --strict: no policy guards ${count(unguarded.length, "tool")} that can send.`);
  return status || Number(unguarded.length > 0);
}
