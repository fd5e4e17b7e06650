// What the reports for people say. Every string here is printable; each report adds its own markup's escapes.
import { printable, printableName } from "../../core/escape.ts";
import { isStricter, type Leg, type Place } from "../../core/index.ts";
import {
  isAboutCall,
  type AnyFinding,
  type AnyOutcome,
  type Finding,
  type Remark,
  type VerdictChange,
} from "../outcome.ts";
import { foundNoInput, isViolation } from "../status.ts";

export const NO_TRANSCRIPT = "No transcript was found, so nothing was checked.";

const MAX_FILES_NAMED = 10;
const MAX_REPEATS_NAMED = 3;
const MAX_DESTINATIONS_NAMED = 10;

export function count(amount: number, noun: string): string {
  return `${String(amount).replaceAll(/\B(?=(?:\d{3})+$)/g, ",")} ${noun}${amount === 1 ? "" : "s"}`;
}

function listSome(items: readonly string[], max: number, total = items.length): string {
  return `${items.slice(0, max).join(", ")}${total > max ? ` and ${total - max} more` : ""}`;
}

export function formatPlace({ file = "", line }: Place): string {
  return line === undefined ? printable(file) : `${printable(file)}:${line}`;
}

export function formatRemark(remark: Remark): string {
  return `${formatPlace(remark)}: ${printable(remark.message)}`;
}

/** A replay stops nothing, so a call "would be" denied unless the gateway did stop it. */
export function describeVerdict({
  verdict,
  approved,
  stopped,
}: Pick<Finding, "verdict" | "approved" | "stopped">): string {
  if (verdict === "ask") return approved ? "approved" : stopped ? "held for approval" : "would need approval";
  return `${stopped ? "" : "would be "}${verdict === "deny" ? "denied" : "masked"}`;
}

export function describeFate(finding: AnyFinding): string {
  if (isAboutCall(finding)) return `${describeVerdict(finding)}${finding.observed ? ", if enforced" : ""}`;
  return `${finding.problem ?? "failed"}${finding.preexisting ? ", as in the base commit" : ""}`;
}

export function formatTool({ tool, subject }: Pick<AnyFinding, "tool" | "subject">): string {
  return subject === undefined ? printableName(tool) : `${printableName(tool)} (${printableName(subject)})`;
}

export function formatTitle(finding: AnyFinding): string {
  return `${formatTool(finding)} ${describeFate(finding)} (${printableName(finding.rule)})`;
}

/** The reason without the rule's name, which the title has. */
function formatCause({ reason, rule }: AnyFinding): string {
  return printable(reason.startsWith(`${rule}: `) ? reason.slice(rule.length + 2) : reason);
}

/** What a group's report says under its timeline, each with its heading. */
export function listDetails(group: readonly [AnyFinding, ...AnyFinding[]]): [heading: string, text: string][] {
  const [first] = group;
  const places = group.filter(isAboutCall).flatMap(({ outside = [] }) => outside);
  const outside = [...new Set(places.map(({ destination, argument }) => `${destination} (${argument})`))];
  const repeats = group.slice(1, MAX_REPEATS_NAMED + 1).map(formatPlace);
  const details: [string, string][] = [
    ["Outside", printable(listSome(outside, MAX_DESTINATIONS_NAMED))],
    ["Why", formatCause(first)],
    ["What to do", printable(first.advice)],
    [
      "Repeats",
      group.length > 1
        ? `${count(group.length, "time")} in all, also at ${listSome(repeats, MAX_REPEATS_NAMED, group.length - 1)}`
        : "",
    ],
  ];
  return details.filter(([, text]) => text !== "");
}

/** The lines of the policy file that would allow a group's calls. Lines that label a tool are asked for once, apart. */
export function listAllowLines(group: readonly AnyFinding[]): string[] {
  const blocks = group.filter(isAboutCall).flatMap(({ allow, unlisted }) => (unlisted ? [] : (allow ?? [])));
  const lines = [...new Set([...new Set(blocks)].flatMap((block) => block.split("\n")))];
  const shown = lines.slice(0, MAX_DESTINATIONS_NAMED + 1).map((line) => printable(line, Infinity));
  return lines.length > shown.length
    ? [...shown, `  # and ${lines.length - shown.length} more: see the JSON report`]
    : shown;
}

/** One line of a finding's timeline. */
export interface TimelineRow {
  /** The line, with the file if it is not the finding's. */
  where: string;
  what: string;
  call: string;
  note: string;
  /** Absent from the row of the refused call itself. */
  leg?: Leg;
}

type Step = AnyFinding["evidence"][number];

const STEP_NAMES = { prompt: "the prompt", "sub-agent": "a sub-agent's instructions", unknown: "an unknown call" };

export function toTimelineRow(step: Step, finding: AnyFinding): TimelineRow {
  const isNamedPrompt = step.kind === "prompt" && step.tool !== "prompt";
  const line = step.line === undefined ? "" : `line ${step.line}`;
  return {
    where: step.file === undefined || step.file === finding.file ? line : formatPlace(step),
    what: step.kind && !isNamedPrompt ? STEP_NAMES[step.kind] : formatTool(step),
    call: step.kind === "prompt" ? "" : printableName(step.call ?? step.leg ?? ""),
    note: printable(step.unlisted ? `${step.note} (unlisted)` : step.note),
    leg: step.leg,
  };
}

/** For a call: the steps that led to it, in the order that they happened where that is known, and then the call. */
export function listTimeline(finding: AnyFinding): TimelineRow[] {
  if (!isAboutCall(finding)) return finding.evidence.map((step) => toTimelineRow(step, finding));
  const { file, line, tool, subject, call, evidence } = finding;
  const inOneFile = evidence.every((step) => step.line !== undefined && (step.file ?? file) === file);
  const earlier = inOneFile ? evidence.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)) : evidence;
  return [...earlier, { line, tool, subject, call, note: describeFate(finding) }].map((step) =>
    toTimelineRow(step, finding),
  );
}

export function describeSkipped({ skipped }: AnyOutcome): string | undefined {
  if (skipped.length === 0) return undefined;
  const named = skipped.slice(0, MAX_FILES_NAMED).map((file) => printable(file));
  return `Skipped ${count(skipped.length, "file")} with no transcript: ${listSome(named, MAX_FILES_NAMED, skipped.length)}.`;
}

export function describeNoInput({ kind }: AnyOutcome): string {
  return kind === "test" ? "No policy test was found, so nothing was tested." : NO_TRANSCRIPT;
}

/** What each command calls a violation. */
const NOUNS = { check: "violation", scan: "finding", test: "failure" };

/** The result in a few words, and whether it is good news. */
export function summarise(outcome: AnyOutcome): { text: string; clean: boolean } {
  const { kind = "check", errors } = outcome;
  const findings: readonly AnyFinding[] = outcome.findings;
  const violations = findings.filter(isViolation).length;
  const faults = [
    violations > 0 && count(violations, NOUNS[kind]),
    errors.length > 0 && `${count(errors.length, "error")} in reading`,
  ].filter(Boolean);
  if (faults.length > 0) return { text: faults.join(" and "), clean: false };
  if (foundNoInput(outcome)) return { text: `No ${kind === "test" ? "test" : "transcript"} found`, clean: false };
  return { text: `No ${kind === "scan" && findings.length > 0 ? "new " : ""}${NOUNS[kind]}s`, clean: true };
}

function describeInput({ kind, summary }: AnyOutcome): string {
  const files = count(summary.files, "file");
  if (kind === "scan") return `Scanned ${files} and found ${count(summary.agents, "agent")}`;
  if (kind === "test") return `Ran ${count(summary.tests, "test")} from ${files}`;
  return `Checked ${count(summary.calls, "call")} in ${count(summary.sessions, "session")} from ${files}`;
}

export function describeTotals(outcome: AnyOutcome): string {
  const fates = new Map<string, number>();
  for (const finding of outcome.findings) {
    const own = outcome.kind === "scan" && isViolation(finding) ? finding.severity : describeFate(finding);
    const fate =
      finding.accepted === undefined ? own.replace(/^.*, as in the/, "already in the") : "accepted by the baseline";
    fates.set(fate, (fates.get(fate) ?? 0) + 1);
  }
  const tally = [...fates].map(([fate, amount]) => `${amount} ${fate}`).join(", ");
  return `${describeInput(outcome)}${tally && `: ${tally}`}.`;
}

/** The verdicts that differ under the older policy, if the run was compared with one. */
export function describeChanges(outcome: AnyOutcome): { title: string; lines: string[] } | undefined {
  const changes = "changes" in outcome ? outcome.changes : undefined;
  if (!changes) return undefined;
  const looser = changes.filter(({ before, after }) => isStricter(before, after)).length;
  const describe = (change: VerdictChange): string =>
    `${formatPlace(change)}: ${formatTool(change)}, call ${printableName(change.call)}: was ${change.before}, now ${change.after} (${printableName(change.rule)})`;
  const title = `${count(changes.length, "verdict")} changed from the old policy: ${looser} looser, ${changes.length - looser} stricter`;
  return { title: changes.length > 0 ? title : "No verdict changed from the old policy", lines: changes.map(describe) };
}
