import { resolve } from "node:path";
import type { Replay } from "../replay.ts";
import { Cursor } from "./cursor.ts";
import { FORMATS } from "./formats/index.ts";
import type { Input } from "./input/files.ts";
import { merge } from "./merge.ts";
import { SubAgentFiles, type SubAgentFile } from "./sub-agents.ts";
import { Transcript, type Family } from "./transcript.ts";

/** Plays each file once: alone, or with the files that it belongs with. */
export async function readAll(inputs: Input[], replay: Replay): Promise<void> {
  let subAgents: SubAgentFiles | undefined;
  /** Files in a format that points to other files. They wait until it is known which are pointed to. */
  const waiting: Input[] = [];
  const pointedTo = new Set<string>();
  const played = new Set<string>();

  async function open(input: Input): Promise<Cursor> {
    const cursor = new Cursor(input, replay, replay.onBytes);
    await cursor.recognise();
    if (!cursor.found) cursor.reject();
    return cursor;
  }

  function start(cursor: Cursor, family: Family, joined: boolean): Transcript | undefined {
    if (!cursor.found) return undefined;
    const transcript = new Transcript(cursor.input.file, cursor.found.entry, replay, include, family, joined);
    cursor.start(transcript);
    return transcript;
  }

  async function include(file: string): Promise<Transcript | undefined> {
    if (played.has(resolve(file))) return undefined;
    played.add(resolve(file));
    const cursor = await open({ file, origin: "named" });
    cursor.close();
    return start(cursor, { subAgents: 0, spawned: 0 }, false);
  }

  async function play(cursor: Cursor, joined: readonly SubAgentFile[] = []): Promise<void> {
    const family: Family = { subAgents: joined.length, spawned: 0 };
    const { summary, warnings, errors } = replay.outcome;
    const before = summary.calls + errors.length;
    const transcript = start(cursor, family, false);
    if (!transcript) return;
    if (joined.length > 0) {
      await merge(cursor, joined, family, async ({ input }) => {
        const child = await open(input);
        return start(child, family, true) && child;
      });
    } else {
      for (;;) {
        const next = cursor.next();
        const entry = next instanceof Promise ? await next : next;
        if (!entry) break;
        const pending = cursor.play(entry);
        if (pending) await pending;
      }
      cursor.finish();
    }
    if (cursor.input.origin === "named" && summary.calls + errors.length + transcript.heldCalls === before) {
      warnings.push({ file: cursor.input.file, message: "this transcript has no tool calls" });
    }
    replay.settle();
  }

  for (const input of inputs) {
    if (subAgents?.has(input)) continue;
    const cursor = new Cursor(input, replay, replay.onBytes);
    await cursor.recognise();
    if (!cursor.found) {
      cursor.reject();
      continue;
    }
    const { format, entry } = cursor.found;
    if (format.includes && !input.once) {
      cursor.close();
      waiting.push(input);
      for (const file of format.includes(entry.record, input.file)) pointedTo.add(resolve(file));
    } else if (format.lineage) {
      if (!subAgents) await (subAgents = new SubAgentFiles(replay)).add(inputs.length > 1 ? inputs : []);
      if (subAgents.has(input)) {
        cursor.close();
        continue;
      }
      const alone = input.origin !== "folder" && !input.once;
      const lineage = alone || subAgents.any ? format.lineage(entry.record, input.file) : undefined;
      if (alone && lineage?.folder) {
        const others = await subAgents.addFolder(lineage.folder);
        inputs.push(...others.filter(({ file }) => !inputs.some((known) => resolve(known.file) === resolve(file))));
      }
      await play(cursor, lineage && subAgents.take(lineage));
    } else await play(cursor);
  }

  for (const [first, ...rest] of subAgents?.takeOrphans() ?? []) if (first) await play(await open(first.input), rest);

  const isPointedTo = ({ file }: Input): number => Number(pointedTo.has(resolve(file)));
  for (const input of waiting.sort((a, b) => isPointedTo(a) - isPointedTo(b))) {
    if (played.has(resolve(input.file))) continue;
    played.add(resolve(input.file));
    const cursor = new Cursor(input, replay);
    await cursor.recognise();
    if (cursor.found) await play(cursor);
    else cursor.reject();
  }
  for (const format of FORMATS) format.finish?.(replay);
}
