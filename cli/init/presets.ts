import { compileLabels } from "../../core/labels/labels.ts";
import { PRESETS } from "../../core/presets/index.ts";

/** The fewest presets that label the most of these tools, each with the tools that it labels. */
export function findFittingPresets(tools: readonly string[]): Map<string, string[]> {
  const builtIn = tools.filter((tool) => !tool.startsWith("mcp_"));
  const candidates = Object.entries(PRESETS).map(([name, preset]) => {
    const labels = compileLabels([preset], []);
    const covers = tools.filter((tool) => labels.findCases(tool));
    // Anyone may call a tool read_file or web_search, so a few such names alone prove nothing.
    const isTelling = (tool: string): boolean =>
      !builtIn.includes(tool) || (labels.findCases(tool) ?? []).some(({ label }) => label.shell);
    return { name, covers: covers.some(isTelling) || covers.length * 2 > builtIn.length ? covers : [] };
  });
  const chosen = new Map<string, string[]>();
  for (;;) {
    const [best] = candidates.toSorted((a, b) => b.covers.length - a.covers.length);
    if (!best || best.covers.length === 0) return chosen;
    const covered = best.covers;
    chosen.set(best.name, covered);
    for (const other of candidates) other.covers = other.covers.filter((tool) => !covered.includes(tool));
  }
}
