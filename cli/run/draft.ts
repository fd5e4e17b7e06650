import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { DEFAULT_POLICY } from "../../check/options.ts";
import { isObject, parseJson } from "../../core/json.ts";
import { draftFromDefinitions } from "../init/draft.ts";
import { labelsText, policyText } from "../init/policy-text.ts";
import type { ToolDefinition } from "../init/tool-list.ts";
import { confirm, isAttended } from "./terminal.ts";

/** Adds to `tools` each definition that the gateway logs because of `log_tools`. */
export function collectTools(log: Readable, tools: ToolDefinition[]): void {
  createInterface({ input: log }).on("line", (line) => {
    const entry = parseJson(line);
    if (isObject(entry) && entry.trifence === "tool") tools.push(entry as unknown as ToolDefinition);
  });
}

/** For a policy file that exists: shows labels for the unlisted tools that got a call refused. */
export async function suggestLabels(tools: ToolDefinition[], policy: string): Promise<void> {
  const draft = draftFromDefinitions(tools);
  if (draft.presets.size > 0)
    console.error(`\nAdd to \`extends\` in ${policy}: ${[...draft.presets.keys()].join(", ")}`);
  if (draft.labels.size > 0)
    console.error(`\nCheck these drafted labels, and add them to ${policy}:\n\n${labelsText(draft)}`);
}

/** Shows the labels that `init` drafts for the agent's tools, and writes them if the person agrees. */
export async function offerPolicy(tools: ToolDefinition[]): Promise<void> {
  if (tools.length === 0) return;
  const text = policyText(draftFromDefinitions(tools));
  console.error(`\nThese labels are drafted from the agent's tool definitions. Check each one.\n\n${text}`);
  if (isAttended() && (await confirm(`Write them to ${DEFAULT_POLICY}?`))) {
    writeFileSync(DEFAULT_POLICY, text, { flag: "wx" });
    console.error(`Wrote ${DEFAULT_POLICY}. The next run enforces it.`);
  } else console.error(`Save them as ${DEFAULT_POLICY}, and the next run enforces them.`);
}
