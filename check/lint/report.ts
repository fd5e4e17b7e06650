// `trifence lint`: what a valid policy file guards and what it leaves open, before any session has run.
import { printableName } from "../../core/escape.ts";
import { LEGS, type Leg, type PolicyFile } from "../../core/index.ts";
import { count } from "../reports/wording.ts";
import { findWarnings } from "./warnings.ts";
import { listTools, listWaysOut } from "./ways-out.ts";

const WIDTH = 100;
const LONG_LIST = 40;
const NAMED_PER_SERVER = 3;
const HEADINGS = { always: "guarded", partly: "PARTLY GUARDED", never: "UNGUARDED" };

function groupBy<T>(items: readonly T[], toKey: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) if (!groups.get(toKey(item))?.push(item)) groups.set(toKey(item), [item]);
  return groups;
}

/** In a long list, as presets give, the tools of one MCP server are counted in place of being named. */
function shorten(names: readonly string[]): string[] {
  const tools = [...new Set(names.map(printableName))];
  if (tools.length <= LONG_LIST) return tools;
  const byServer = groupBy(tools, (tool) => /^mcp__.+?__/.exec(tool)?.[0] ?? tool);
  return [...byServer].flatMap(([server, own]) => (own.length > NAMED_PER_SERVER ? `${server}… (${own.length})` : own));
}

function paragraph(title: string, tools: readonly string[]): string {
  const lines: string[] = [];
  for (const tool of shorten(tools)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + tool.length < WIDTH) lines[lines.length - 1] = `${last}, ${tool}`;
    else lines.push(`    ${tool}`);
  }
  return `  ${title}\n${lines.join(",\n") || "    none"}\n`;
}

function describeWaysOut(file: PolicyFile): string[] {
  const byGuards = groupBy(
    listWaysOut(file),
    ({ guarded, guards }) => `${HEADINGS[guarded]}: ${guards.join("; ") || "no policy refuses"}`,
  );
  return [...byGuards]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([title, waysOut]) =>
      paragraph(
        title,
        waysOut.map(({ tool }) => tool),
      ),
    );
}

function describeLegs(missing: readonly Leg[]): string {
  if (missing.length === 0) return "One tool of each kind can complete a trifecta:";
  const otherwise = missing.includes("untrusted") ? " An untrusted prompt or a sub-agent counts as untrusted too." : "";
  return `The listed tools alone cannot complete a trifecta, since none is ${missing.join(" or ")}.${otherwise}`;
}

/** Which tools together can complete a trifecta, and what guards each way out. */
export function lintReport(file: PolicyFile): string[] {
  const all = listTools(file);
  const withLegs = (...wanted: Leg[]): string[] =>
    all.filter(({ legs }) => wanted.every((leg) => legs.includes(leg))).map(({ tool }) => tool);
  const warnings = findWarnings(file);
  const policies = file.policies.all
    .filter(({ onlyTraces }) => !onlyTraces)
    .map(({ name, observe }) => printableName(name) + (observe ? " (observes only)" : ""));
  return [
    `${count(file.labels.tools.size, "tool label")}. Policies: ${policies.join(", ")}.\n\n`,
    `${describeLegs(LEGS.filter((leg) => withLegs(leg).length === 0))}\n`,
    ...LEGS.map((leg) => paragraph(leg, withLegs(leg))),
    withLegs(...LEGS).length > 0 ? paragraph("all three in one tool", withLegs(...LEGS)) : "",
    "\nWays out, once the other two legs are lit:\n",
    ...describeWaysOut(file),
    warnings.length > 0 ? "\nWarnings:\n" : "",
    ...warnings.map(({ message, tools }) => paragraph(`${message}:`, tools)),
  ];
}
