// What a hook tells the user, as opposed to the model, about a call that was held or denied.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { nameOf, type Ruling } from "../../core/decision.ts";
import { printable } from "../../core/escape.ts";
import { findProject } from "../checkout.ts";
import { findDataDir } from "../data-dir.ts";
import type { ToolUse } from "./host.ts";
import type { HookContext } from "./run.ts";
import { quote } from "./shell.ts";

const MAX_PLACE_LENGTH = 200;

/** An approval for the session lifts only these policies, and only where the call's destinations are all known. */
export function canApproveForSession({ rules, outside = [], outsideComplete }: Ruling): boolean {
  return outsideComplete === true && outside.length > 0 && rules.every((rule) => /trifecta|provenance/.test(rule));
}

function listPlaces({ outside = [] }: Ruling): string {
  const places = new Set(outside.map(({ destination }) => printable(destination, MAX_PLACE_LENGTH)));
  return [...places].join(", ");
}

function describeCall({ tool }: ToolUse, ruling: Ruling): string {
  const call = ruling.subject === undefined ? tool : `${tool} (${ruling.subject})`;
  const read = ruling.evidence.flatMap((step) => {
    if (step.leg === undefined) return [];
    return [`${step.leg === "untrusted" ? "untrusted text" : "private data"} from ${nameOf(step)}`];
  });
  if (read.length === 0 || ruling.rules.length > 1) return `${call}: ${ruling.cause ?? ruling.reason}`;
  const places = listPlaces(ruling) || "a place that cannot be told in advance";
  return `${call} can send data to ${places}. This session has read ${read.join(", and ")}.`;
}

/** For the host's own permission prompt. */
export function writeQuestion(call: ToolUse, ruling: Ruling): string {
  const pages = ruling.outside?.some(({ kind }) => kind === "url")
    ? " It also covers reading that host's other pages."
    : "";
  const scope = canApproveForSession(ruling)
    ? ` A yes holds for that destination for the rest of this session.${pages}`
    : "";
  return `Trifence: ${printable(describeCall(call, ruling))}${scope}`;
}

/**
 * Starts in a folder that has Trifence installed, which a worktree or a new terminal's may not. There `npx` would find
 * no gateway, and would offer to download a package of that name.
 */
function writeApproveCommand(ruling: Ruling, approval: string, { workspace, data }: HookContext): string {
  const folder = existsSync(join(workspace, "node_modules/trifence")) ? workspace : findProject(workspace);
  const scope = canApproveForSession(ruling) ? " --session" : "";
  const chosenData = data === findDataDir(folder) ? "" : ` --data ${quote(data)}`;
  return `cd ${quote(folder)} && npx trifence approvals approve ${approval}${scope}${chosenData}`;
}

/** For a host that cannot ask: how the user can let the call through. */
export function writeApprovalNotice(call: ToolUse, ruling: Ruling, approval: string, context: HookContext): string {
  const command = printable(writeApproveCommand(ruling, approval, context));
  const next = `To allow it, run "${command}" in another terminal, then tell the agent to go on.`;
  return `Trifence: ${printable(describeCall(call, ruling))} ${next}`;
}
