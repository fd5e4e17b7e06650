import { availableParallelism, cpus } from "node:os";
import type { Row } from "./row.ts";

const TOPICS = ["decision", "check", "check-sessions", "formats", "scan", "gateway", "model", "hooks"];

const figure = (value: number): string => String(Number(value.toPrecision(3)));

function formatRow({ what, ours, beside, theirs, unit, target }: Row): string {
  const ratio = ours / theirs;
  const verdict = target === undefined ? "" : `${target}, ${ratio <= target ? "met" : "missed"}`;
  return `| ${what} | ${figure(ours)} ${unit} | ${beside} | ${figure(theirs)} ${unit} | ${ratio.toFixed(2)} | ${verdict} |`;
}

const chosen = process.argv.slice(2);
const unknown = chosen.find((topic) => !TOPICS.includes(topic));
if (unknown) throw new Error(`There is no benchmark "${unknown}". The choices are ${TOPICS.join(", ")}.`);

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`);
console.log("| What | Trifence | Beside | Its figure | Ratio | Target |\n|---|---|---|---|---|---|");
for (const topic of chosen.length > 0 ? chosen : TOPICS) {
  const { run } = (await import(`./${topic}.ts`)) as { run: () => Promise<Row[]> };
  for (const row of await run()) console.log(formatRow(row));
}
