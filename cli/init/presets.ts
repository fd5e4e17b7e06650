import { loadPolicyFile } from "../../core/index.ts";
import { PRESETS } from "../../core/presets/index.ts";

/** The fewest presets that label the most of these tools, each with the tools that it labels. */
export async function fittingPresets(tools: readonly string[]): Promise<Map<string, string[]>> {
  const candidates = await Promise.all(
    Object.keys(PRESETS).map(async (name) => {
      const { labels } = await loadPolicyFile(name, () => `extends: [${name}]`);
      return { name, size: labels.tools.size, covers: tools.filter((tool) => labels.casesOf(tool)) };
    }),
  );
  const chosen = new Map<string, string[]>();
  for (;;) {
    const [best] = candidates.sort((a, b) => b.covers.length - a.covers.length || a.size - b.size);
    if (!best || best.covers.length === 0) return chosen;
    const covered = best.covers;
    chosen.set(best.name, covered);
    for (const other of candidates) other.covers = other.covers.filter((tool) => !covered.includes(tool));
  }
}
