import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Document } from "../../../check/transcripts/input/json-text.ts";
import { folderOf, lines, POLICY, pretty, replay, replayFolder, replayPaths, zstd } from "./replaying.ts";
import { chatTurns, claudeTurns, LEAK, otlp, otlpSpan, WRITERS } from "./samples.ts";

const OWN = WRITERS.Trifence("Go", LEAK);
const withLine = (text, nth, line) =>
  text
    .split("\n")
    .toSpliced(nth - 1, 0, line)
    .join("\n");

describe("paths", () => {
  test("in a folder, files that are not transcripts are named and skipped", async () => {
    const others = {
      "README.md": `Example:\n${OWN}`,
      "empty.jsonl": "",
      "image.png": Buffer.from([0x89, 0, 255]),
      "log.json": [
        { type: "phone_call", id: 1 },
        { type: "call", name: "Ann" },
      ],
      "numbers.json": [1, 2],
      "package.json": pretty({ name: "x" }),
      "tsconfig.json": "{\n// comment\n}",
    };
    const { summary, skipped, errors } = await replayFolder({
      ...others,
      "deep/run.txt": OWN,
      "node_modules/run.jsonl": OWN,
    });
    expect({ summary, errors }).toMatchObject({ summary: { files: 1 }, errors: [] });
    expect(skipped.map((file) => basename(file))).toEqual(Object.keys(others));
  });

  test("a named file that is missing or no transcript is an error, and the rest are checked", async () => {
    const folder = folderOf({ "a.json": { name: "x" }, "c.jsonl": OWN });
    const { errors, refused } = await replayPaths(["a.json", "b.json", "c.jsonl"].map((name) => join(folder, name)));
    expect(errors.map(({ message }) => message)).toEqual([
      "this is not a transcript in any known format",
      "there is no such file or folder",
    ]);
    expect(refused).toEqual(["send"]);
  });

  test("globs match hidden folders, and a file that two paths reach is read once", async () => {
    const folder = folderOf({ ".runs/a.jsonl": OWN, "b.jsonl": OWN, "c.txt": OWN });
    expect((await replayPaths([`${folder}/**/*.jsonl`, join(folder, "b.jsonl")])).summary.files).toBe(2);
    expect(await replayPaths([`${folder}/*.none`])).toMatchObject({
      summary: { files: 0 },
      errors: [],
      warnings: { length: 1 },
    });
  });

  test("a link back up the tree does not loop", async () => {
    const folder = folderOf({ "a/run.jsonl": OWN });
    symlinkSync(folder, join(folder, "a/up"));
    expect((await replayPaths([folder])).summary.files).toBe(1);
  });

  test.each([
    ["plain", OWN],
    ["gzip", gzipSync(OWN)],
  ])("standard input is read, %s", (_how, input) => {
    const policy = join(folderOf({ "policy.yaml": POLICY }), "policy.yaml");
    const { status, stdout } = spawnSync(
      process.execPath,
      ["dist/cli/main.js", "check", "-", "--policy", policy, "--format", "json"],
      { input },
    );
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([{ line: 7, tool: "send" }]);
  });

  test("progress ends at the size of all files", async () => {
    let last;
    await replayFolder({ "a.jsonl": OWN, "b.gz": gzipSync(OWN) }, { onProgress: (...counts) => (last = counts) });
    expect(last).toEqual(Array(2).fill(Buffer.byteLength(OWN) + gzipSync(OWN).length));
  });
});

describe("lines", () => {
  test("a call in a pretty-printed document is on the line where it opens", async () => {
    const text = `\n\n${WRITERS["OpenAI Chat"]("Go", LEAK)}`;
    const formatRow = (id) => text.split("\n").findIndex((line) => line.includes(`"id": "${id}"`));
    const { findings } = await replay(text);
    expect(findings).toMatchObject([
      { line: formatRow("c2"), evidence: [{ line: formatRow("c0") }, { line: formatRow("c1") }] },
    ]);
  });

  test("JSON Lines that were pretty-printed read like the original", async () => {
    const text = OWN.trim()
      .split("\n")
      .map((line) => pretty(JSON.parse(line)))
      .join("\n");
    const { findings, errors } = await replay(text);
    expect(errors).toEqual([]);
    expect(text.split("\n")[findings[0].line + 2]).toContain('"id": "c2"');
  });

  test("every object of any document is found on its line", () => {
    const key = fc.oneof(fc.string(), fc.nat(9).map(String));
    fc.assert(
      fc.property(key, key, fc.jsonValue(), fc.jsonValue(), (first, second, before, after) => {
        fc.pre(first !== second);
        const head = `{${JSON.stringify(first)}: ${pretty(before)},\n${JSON.stringify(second)}: [${pretty(after)},\n`;
        const document = new Document(JSON.parse(`${head}{}]}`), `${head}{}]}`, 1);
        expect(document.findLine(document.value[second][1])).toBe(head.split("\n").length);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("lines and characters that straddle blocks are whole", async () => {
    const steps = Array.from({ length: 40 }, (_, nth) => ({ tool: "web", args: { text: "秘😀".repeat(nth * 997) } }));
    const { calls, errors } = await replay(WRITERS.Trifence("Go", steps));
    expect(errors).toEqual([]);
    expect(calls.map(({ args, line }) => [args.text, line])).toEqual(
      steps.map(({ args }, nth) => [args.text, 3 + 2 * nth]),
    );
  });
});

describe("damage", () => {
  test.each([1, 2, 5, 9])(
    "on line %i is an error there that quotes nothing, and the other lines are checked",
    async (line) => {
      for (const damage of ['{"type":"call","args":"hunter2', "hunter2", '{"a":hunter2}', '{"type":"call",', "42"]) {
        const outcome = await replayFolder({ "run.jsonl": withLine(OWN, line, damage) });
        expect(outcome).toMatchObject({
          errors: [{ line }],
          summary: { calls: 3 },
          findings: [{ line: line < 7 ? 8 : 7 }],
        });
        expect(JSON.stringify(outcome.errors)).not.toContain("hunter2");
      }
    },
  );

  test("a last line that is cut off is a warning", async () => {
    expect(await replay(OWN.slice(0, -9))).toMatchObject({ errors: [], warnings: [{ line: 8 }], refused: ["send"] });
  });

  test.each([
    ["cut off", (text) => text.slice(0, text.indexOf('"send"'))],
    ["with a stray word", (text) => text.replace('"send"', "send")],
    ["with a lost comma", (text) => text.replace('"send",', '"send" "x"')],
  ])("a document %s is an error at that line, even in a folder", async (_how, damage) => {
    const text = WRITERS["OpenAI Chat"]("Go", LEAK);
    const line = text.split("\n").findIndex((each) => each.includes('"send"')) + 1;
    expect(await replayFolder({ "run.json": damage(text) })).toMatchObject({ errors: [{ line }], skipped: [] });
  });

  test("half a transcript in any format is never skipped as something else", async () => {
    for (const write of Object.values(WRITERS)) {
      const text = write("Go", LEAK);
      const { skipped, errors, warnings } = await replayFolder({ "run.json": text.slice(0, text.indexOf("hunter2")) });
      expect({ skipped, remarks: errors.length + warnings.length }).toEqual({ skipped: [], remarks: 1 });
    }
  });

  test("gzip that is cut off is an error", async () => {
    expect((await replay(gzipSync(OWN).subarray(0, -12))).errors).toMatchObject([
      { message: "the gzip data is cut off" },
    ]);
  });

  test("zstd that is cut off is an error", async () => {
    expect((await replay(zstd(OWN).subarray(0, -12))).errors).toMatchObject([
      { message: expect.stringContaining("zstd") },
    ]);
  });

  test("an archive that cannot be opened is an error even in a folder, and an Office document is not", async () => {
    const [xz, zip] = [Buffer.from("fd377a585a000004", "hex"), Buffer.from("504b03041400", "hex")];
    const { errors, skipped } = await replayFolder({
      "a.jsonl.xz": xz,
      "b.zip": zip,
      "c.docx": zip,
      "d.tar.gz": gzipSync("x"),
    });
    expect(errors.map(({ file }) => basename(file))).toEqual(["a.jsonl.xz", "b.zip", "d.tar.gz"]);
    expect(skipped).toHaveLength(1);
  });

  test("a transcript in UTF-32 is an error even in a folder", async () => {
    const text = Buffer.from(Uint32Array.from(`\uFEFF${OWN}`, (character) => character.codePointAt(0)).buffer);
    const { errors } = await replayFolder({ "a.jsonl": text, "b.jsonl": Buffer.from(text).swap32() });
    expect(errors.map(({ message }) => message)).toEqual(Array(2).fill("this is UTF-32. Save it as UTF-8 first"));
  });

  test.each(["Trifence", "OpenAI Chat"])("bytes that are not UTF-8 are an error at their line: %s", async (format) => {
    const text = WRITERS[format]("Go", LEAK.with(0, { tool: "web", args: { q: "Gehälter" }, content: "x" }));
    const line = text.split("\n").findIndex((each) => each.includes("ä")) + 1;
    expect(
      await replayFolder({ "run.json": Buffer.from(text, "latin1"), "notes.txt": Buffer.from("ä", "latin1") }),
    ).toMatchObject({
      errors: [{ line, message: expect.stringContaining("UTF-8") }],
      skipped: { length: 1 },
      refused: ["send"],
    });
  });

  test("a replacement character that was really written is no damage, nor is a file cut off inside a character", async () => {
    const text = WRITERS.Trifence("\uFFFD", [{ tool: "web", args: {}, content: "秘" }]);
    expect(await replay(Buffer.from(text).subarray(0, -4))).toMatchObject({ errors: [], warnings: [{ line: 4 }] });
  });

  test("NULs between records, and records that share a line, lose nothing", async () => {
    for (const gap of ["", "\0\0\0", "\n\0\0\n", "\n\0\0"]) {
      expect(await replay(OWN.replaceAll("\n", gap))).toMatchObject({ errors: [], warnings: [], refused: ["send"] });
    }
  });

  test.each(["", "\0\0"])(
    "a whole call after a torn record on its line is judged, and the tear is an error",
    async (gap) => {
      const torn = OWN.replace(/^(?=.*"tool":"send")/m, `{"type":"result","content":{"a":"b${gap}`);
      expect(await replay(torn)).toMatchObject({ errors: [{ line: 7 }], findings: [{ line: 7 }] });
    },
  );

  test.each([
    { steps: [{ action: { tool: "send", params: { to: "x" } } }] },
    { log: { entries: [{ name: "send", arguments: '{"to":"x"}' }] } },
    { messages: [{ role: "assistant", parts: [{ type: "step", tool: "send", state: { input: {} } }] }] },
  ])("calls in the unknown shape %j are an error, even in a folder", async (run) => {
    expect(await replayFolder({ "run.json": run })).toMatchObject({ errors: { length: 1 }, skipped: [] });
  });

  const [claude] = claudeTurns(LEAK, { sessionId: "s" });
  const assistant = (...content) => ({ ...claude, message: { role: "assistant", content } });
  const user = { role: "user", content: "Go" };
  const meta = { type: "session_meta", payload: { id: "s" } };

  test.each([
    [
      "an event with no tool",
      [
        { type: "session", session: "s" },
        { type: "call", session: "s", id: "c" },
      ],
    ],
    [
      "an event of an unknown type",
      [
        { type: "session", session: "s" },
        { type: "tool_call", session: "s" },
      ],
    ],
    ["a block with no name", [claude, assistant({ type: "tool_use", id: "c", input: {} })]],
    ["a block of a new kind", [claude, assistant({ type: "remote_tool_use", id: "c", name: "send" })]],
    ["an assistant line with no message", [claude, { type: "assistant", sessionId: "s" }]],
    ["another format's call", [claude, chatTurns(LEAK)[0]]],
    ["a function with no name", [user, { role: "assistant", tool_calls: [{ id: "c", function: {} }] }]],
    ["calls that are not a list", [user, { role: "assistant", tool_calls: "send" }]],
    ["a part in an unknown dialect", [user, { role: "assistant", content: [{ toolCall: { name: "send" } }] }]],
    ["a call under an unknown role", [user, { role: "robot", toolCall: { name: "send" } }]],
    ["a call under an unknown key", [user, { role: "assistant", content: "", tool_call: { name: "send" } }]],
    [
      "a rollout's call with no name",
      [meta, { type: "response_item", payload: { type: "function_call", call_id: "c" } }],
    ],
    [
      "an item of a new kind",
      [{ type: "thread.started" }, { type: "item.completed", item: { type: "browser_tool_call" } }],
    ],
    [
      "a tool span with no name",
      [otlp([otlpSpan("a", 0, {})]), otlp([otlpSpan("b", 1, { "gen_ai.operation.name": "execute_tool" })])],
    ],
    ["a call in no known format", [{ hello: 1 }, { type: "tool-invocation", what: "send" }]],
  ])("%s is an error with its line", async (_what, records) => {
    expect((await replayFolder({ "run.jsonl": lines(...records) })).errors).toMatchObject([{ line: 2 }]);
  });
});

describe("limits", () => {
  test("a file is given up after a hundred errors", async () => {
    const { errors } = await replay(OWN + "damage\n".repeat(100_000));
    expect(errors).toHaveLength(101);
    expect(errors.at(-1).message).toContain("the rest of the file was not checked");
  });

  test("a gzip bomb is refused", async () => {
    const bomb = Buffer.concat([gzipSync(OWN), ...Array(100).fill(gzipSync(Buffer.alloc(16 << 20, " ")))]);
    expect((await replay(bomb)).errors).toMatchObject([
      { message: expect.stringContaining("over 500 times its size") },
    ]);
  });

  test("a line over the limit is refused", async () => {
    // Stored blocks keep the data from looking like a bomb.
    const block = Buffer.concat([
      gzipSync(Buffer.alloc(16 << 20, "x")),
      gzipSync(Buffer.alloc(1 << 16, "x"), { level: 0 }),
    ]);
    const { errors } = await replay(Buffer.concat([gzipSync(OWN), ...Array(17).fill(block)]));
    expect(errors).toMatchObject([{ line: 9, message: expect.stringContaining("over the limit of 256 MB") }]);
  });

  test("arguments that nest without end are denied, in any format", async () => {
    const deep = `${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`;
    for (const write of Object.values(WRITERS)) {
      const text = write("Go", [{ tool: "web", args: { a: 12_345 }, content: "x" }]);
      const { findings } = await replay(
        text.replaceAll("12345", text.includes('\\"a\\"') ? deep.replaceAll('"', '\\"') : deep),
      );
      expect(findings).toMatchObject([{ verdict: "deny", reason: expect.stringContaining("nest") }]);
    }
  });
});

describe("fuzzing", () => {
  const texts = Object.values(WRITERS).map((write) => write("Go", LEAK));

  test("cutting, overwriting or repeating text never crashes, and never loses a call in silence", async () => {
    const edits = fc.record({
      text: fc.constantFrom(...texts),
      at: fc.nat(),
      length: fc.nat(40),
      insert: fc.constantFrom("", "\n", '"', "{", "]", "\\", "\0", "},{"),
    });
    await fc.assert(
      fc.asyncProperty(edits, async ({ text, at, length, insert }) => {
        const damaged = text.slice(0, at % text.length) + insert + text.slice((at % text.length) + length);
        const { summary, errors, warnings } = await replay(damaged);
        for (const { line = 1, message } of [...errors, ...warnings]) {
          expect(line).toBeGreaterThan(0);
          expect(message).not.toMatch(/hunter2|Error\)/);
        }
        const isSound = (json) => {
          try {
            return Boolean(JSON.parse(json));
          } catch {
            return false;
          }
        };
        const isJson = isSound(damaged) || isSound(`[${damaged.trim().replaceAll(/\}\n+\{/g, "},{")}]`);
        if (!isJson && summary.calls < 3) expect(errors.length + warnings.length).toBeGreaterThan(0);
      }),
      { seed: 2, numRuns: 600 },
    );
  });

  test("a value of any other shape in any place never crashes a reader", async () => {
    const odd = fc.constantFrom(null, 0, true, "", "x", [], [null], [[]], {}, { toString: 1 }, [
      { type: { toString: 1 } },
    ]);
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...texts), fc.nat(), odd, async (text, nth, value) => {
        const json = `[${text.trim().replaceAll("}\n{", "},{")}]`;
        let places = 0;
        JSON.parse(json, (_key, item) => (places++, item));
        let left = nth % (places - 1);
        const records = JSON.parse(json, (_key, item) => (left-- === 0 ? value : item));
        const { errors } = await replay(lines(...records));
        for (const { message } of errors) expect(message).not.toMatch(/Error\)/);
      }),
      { seed: 3, numRuns: 1500 },
    );
  });
});
