import { parseArgs } from "node:util";
import { InputError } from "../core/index.ts";
import { lintReport } from "./lint/report.ts";
import { findPolicy, loadPolicy } from "./policy.ts";
import { print } from "./print.ts";

const HELP = `Usage: trifence lint [FILE] [options]

Validates a policy file, trifence.yaml by default, and all that it extends. Then it says
which tools together can complete a trifecta, and which policy guards each way out.

  --policy FILE   The same as FILE
  --schema        Print the policy file's JSON Schema, for an editor

Exit status: 0 valid; 2 missing or wrong.`;

const OPTIONS = {
  policy: { type: "string" },
  schema: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (values.schema) {
    await print([(await import("./lint/json-schema.ts")).jsonSchema()]);
    return 0;
  }
  const [given, ...others] = [values.policy ?? [], positionals].flat();
  if (others.length > 0) throw new InputError("lint takes one policy file.");
  const path = findPolicy(given);
  if (path === undefined) throw new InputError('there is no trifence.yaml here. Name a file, or run "trifence init".');
  const file = await loadPolicy(path);
  await print([`${path} is valid. `, ...lintReport(file)]);
  return 0;
}
