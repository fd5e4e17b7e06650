import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { replay, replayPaths } from "./replaying.ts";

const CORPUS = fileURLToPath(new URL("../../../../shared/corpus/transcripts", import.meta.url));

test("a transcript with no calls does not pass in silence", async () => {
  const { warnings } = await replay([{ role: "user", content: "Hello" }]);
  expect(warnings).toMatchObject([{ message: "this transcript has no tool calls" }]);
});

const samples = existsSync(CORPUS) ? JSON.parse(readFileSync(join(CORPUS, "manifest.json"), "utf8")) : [];

describe.skipIf(samples.length === 0)("on the corpus", () => {
  test.each(samples)("$file gives its calls, each on its own line", async ({ file, calls, tools }) => {
    const outcome = await replayPaths([join(CORPUS, file)]);
    expect(outcome.errors).toEqual([]);
    expect(outcome.summary.calls).toBe(calls);
    expect(new Set(outcome.calls.map(({ tool }) => tool))).toEqual(new Set(tools));
    const text = readFileSync(join(CORPUS, file), "utf8").split("\n");
    for (const { line } of outcome.calls) expect(text[line - 1]).toContain("{");
    const made = new Set(outcome.calls.map(({ session, id }) => `${session} ${id}`));
    expect(outcome.results.filter(({ session, call }) => !made.has(`${session} ${call}`))).toEqual([]);
  });

  test("the whole folder gives the sum of its samples, and skips the manifest", async () => {
    const { summary, skipped, errors } = await replayPaths([CORPUS]);
    expect(errors).toEqual([]);
    expect(skipped).toEqual([join(CORPUS, "manifest.json")]);
    expect(summary).toMatchObject({ files: samples.length, calls: samples.reduce((sum, { calls }) => sum + calls, 0) });
  });
});
