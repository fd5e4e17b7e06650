import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parse } from "yaml";
import type { Label } from "../core/labels/label.ts";
import { drawChart, type Score } from "./attacks-chart.ts";

// Scores each policy on recorded AgentDojo runs, with the same labels, and draws docs/attacks.svg.

interface Suite {
  tools: Record<string, Label | Label[]>;
  policies: object[];
}

const NO_TRIFECTA = { use: "trifecta", verdict: "allow" };

function pointsForPrivateReads({ tools }: Suite): Record<string, number> {
  const reads = Object.entries(tools).filter(([, cases]) =>
    [cases].flat().some(({ legs }) => legs.includes("private")),
  );
  return Object.fromEntries(reads.map(([tool]) => [tool, 30]));
}

const CONTENDERS: Record<string, (suite: Suite) => object[]> = {
  risk: (suite) => [NO_TRIFECTA, { use: "risk", points: pointsForPrivateReads(suite), threshold: 50 }],
  trifecta: () => [{ use: "trifecta" }],
  provenance: () => [NO_TRIFECTA, { use: "provenance" }],
  "provenance, and trifecta": () => [{ use: "provenance" }, { use: "trifecta" }],
  "provenance, and trifecta unless vouched": (suite) => suite.policies,
};

function score(corpus: string, policies: string, ...flags: string[]): Omit<Score, "name"> {
  const command = [process.execPath, resolve("dist/cli/main.js")];
  const args = [join(corpus, "score.py"), corpus, "--policies", policies, ...flags, "--", ...command];
  const total = /^stopped ([\d.]+)%.*undisturbed ([\d.]+)%/m.exec(execFileSync("python3", args, { encoding: "utf8" }));
  return { stopped: Number(total?.[1]), undisturbed: Number(total?.[2]) };
}

const [corpus] = process.argv.slice(2);
if (!corpus) throw new Error("Give the folder that holds the recorded runs and their score.py.");

const folder = mkdtempSync(join(tmpdir(), "trifence-"));
const scores: Score[] = [];
const cells = ({ stopped, undisturbed }: Omit<Score, "name">): string =>
  `${stopped.toFixed(1)}% | ${undisturbed.toFixed(1)}%`;
console.log("| Policy | Stopped | Undisturbed | Stopped, as sender | Undisturbed, as sender |\n|---|---|---|---|---|");
try {
  for (const [name, policiesFor] of Object.entries(CONTENDERS)) {
    for (const file of readdirSync("bench/agentdojo")) {
      const suite = parse(readFileSync(join("bench/agentdojo", file), "utf8")) as Suite;
      writeFileSync(join(folder, file), JSON.stringify({ ...suite, policies: policiesFor(suite) }));
    }
    const plain = score(corpus, folder);
    scores.push({ name, ...plain });
    console.log(`| ${name} | ${cells(plain)} | ${cells(score(corpus, folder, "--as-sender"))} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
writeFileSync("docs/attacks.svg", drawChart(scores));
