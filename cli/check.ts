import { parseArgs } from "node:util";
import { check } from "../action/check.ts";
import { oneOf, parseVars } from "../action/options.ts";
import { render } from "../action/reports/json.ts";
import { FAIL_ON, statusOf } from "../action/status.ts";
import { InputError } from "../core/index.ts";
import { loadPolicy } from "./policy.ts";
import { print } from "./print.ts";

export async function run(args: string[]): Promise<number> {
  const { values, positionals: paths } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      policy: { type: "string" },
      format: { type: "string", default: "json" },
      "fail-on": { type: "string", default: "ask" },
      var: { type: "string", multiple: true, default: [] },
      "untrusted-prompt": { type: "boolean" },
    },
  });
  if (paths.length === 0) throw new InputError("name the transcripts to check.");
  oneOf("--format", values.format, ["json"]);
  const failOn = oneOf("--fail-on", values["fail-on"], FAIL_ON);
  const file = await loadPolicy(values.policy);
  const outcome = await check({
    paths,
    file,
    vars: parseVars(values.var),
    untrustedPrompt: values["untrusted-prompt"],
  });
  await print(render(outcome));
  return statusOf(outcome, failOn);
}
