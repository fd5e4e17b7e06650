import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { COMMAND, node, race } from "./check/race.ts";
import { FORMATS, writeTranscript } from "./check/transcripts.ts";
import type { Row } from "./row.ts";

/** `BENCH_SCALE=0.1` runs on a tenth of the input. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const LONG_CALLS = Math.ceil(1_000_000 * SCALE);
const SMALL_FILES = Math.ceil(10_000 * SCALE);
const SMALL_CALLS = 20;
const MAX_MEGABYTES = 200;

const FLOOR = fileURLToPath(new URL("check/floor.js", import.meta.url));
const PEAK_MEMORY = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

const LABELS = `version: 1
tools:
  mcp__github__get_issue: { legs: [untrusted] }
  Read: { legs: [private] }
  Grep: { legs: [private] }
  Bash: { legs: [] }
  Edit: { legs: [] }
`;
const RULE = `  - { use: rule, name: no-force, when: 'tool == "Bash" && args.command.contains("--force")', verdict: deny, reason: No. }`;
const POLICIES = {
  plain: LABELS,
  cel: `${LABELS}policies:\n${RULE}\n`,
  all: `version: 1
extends: [claude-code, github]
policies:
  - use: trifecta
  - { use: risk, points: { Read: 1 }, threshold: 50 }
  - { use: intent, intents: { coding: { allow: ["*"] } } }
  - { use: limit, tools: [WebFetch], max: 3 }
${RULE}
  - use: redact
  - use: provenance
`,
};

export function run(): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "trifence-bench-"));
  const check = (path: string, policy: keyof typeof POLICIES, format: string): string[] => {
    // Only Trifence's own format records an intent, and without one that policy denies every call.
    const text = format === "Trifence" ? POLICIES[policy] : POLICIES[policy].replace(/.*use: intent.*\n/, "");
    writeFileSync(join(folder, `${policy}.yaml`), text);
    return [COMMAND, "check", path, "--policy", join(folder, `${policy}.yaml`), "--format", "json"];
  };

  function throughput(what: string, path: string, format: string, calls: number): Row[] {
    const [plain, all] = [check(path, "plain", format), check(path, "all", format)];
    const { stdout, stderr } = node(["--import", PEAK_MEMORY, ...all]);
    const checked = (JSON.parse(stdout) as { summary: { calls: number } }).summary.calls;
    if (checked !== calls) throw new Error(`${checked} of ${calls} calls were checked`);
    const [theirs = NaN, ours = NaN, oursWithAll = NaN] = race(3, [[FLOOR, path], plain, all]);
    const beside = "read and `JSON.parse`";
    return [
      { what, ours, beside, theirs, unit: "s", target: 1.25 },
      { what: `${what}, presets and all policies`, ours: oursWithAll, beside, theirs, unit: "s", target: 3 },
      {
        what: `${what}, peak memory`,
        ours: Number(stderr) / 1024,
        beside: "the limit",
        theirs: MAX_MEGABYTES,
        unit: "MB",
        target: 1,
      },
    ];
  }

  try {
    const rows: Row[] = [];
    const [long, many, small] = [join(folder, "long.jsonl"), join(folder, "many"), join(folder, "small.jsonl")];
    mkdirSync(many);
    for (const format of Object.keys(FORMATS)) {
      writeTranscript(long, format, "long", LONG_CALLS);
      rows.push(
        ...throughput(
          `\`check\`, ${LONG_CALLS.toLocaleString("en")} calls of 1 KB (${format})`,
          long,
          format,
          LONG_CALLS,
        ),
      );
      for (let nth = 0; nth < SMALL_FILES; nth++)
        writeTranscript(join(many, `${nth}.jsonl`), format, `s${nth}`, SMALL_CALLS);
      const what = `\`check\`, ${SMALL_FILES.toLocaleString("en")} files of ${SMALL_CALLS} calls (${format})`;
      rows.push(...throughput(what, many, format, SMALL_FILES * SMALL_CALLS));
    }
    writeTranscript(small, "Trifence", "small", SMALL_CALLS);
    const commands = [
      ["-e", "0"],
      check(small, "plain", "Trifence"),
      check(small, "cel", "Trifence"),
      [COMMAND, "check", small],
    ];
    // In this folder the last command finds no policy file.
    const times = race(20, commands, folder).map((seconds) => seconds * 1000);
    const [theirs = NaN, ours = NaN, withCel = NaN, withPresets = NaN] = times;
    const beside = "`node -e 0`";
    rows.push({ what: "`check`, one small file, no policy file", ours: withPresets, beside, theirs, unit: "ms" });
    rows.push({ what: "`check`, one small file, with plain labels", ours, beside, theirs, unit: "ms", target: 3 });
    rows.push({ what: "`check`, one small file, with CEL", ours: withCel, beside, theirs, unit: "ms", target: 4 });
    return Promise.resolve(rows);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
