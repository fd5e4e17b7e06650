import type { Outcome } from "./outcome.ts";
import { Replay, type ReplayOptions } from "./replay.ts";
import { findInputs, sizeOf } from "./transcripts/input/files.ts";
import { readAll } from "./transcripts/read-all.ts";

export interface CheckOptions extends ReplayOptions {
  /** Files, folders and globs. `-` is standard input. */
  paths: string[];
  onProgress?(bytesRead: number, bytesInAll: number): void;
}

/** Replays every transcript under `paths`. What is wrong with one is in the outcome, and does not stop the others. */
export async function check(options: CheckOptions): Promise<Outcome> {
  const replay = new Replay(options);
  const inputs = await findInputs(options.paths, replay.outcome);
  if (options.onProgress) {
    const bytesInAll = inputs.reduce((sum, input) => sum + sizeOf(input), 0);
    let bytesRead = 0;
    replay.onBytes = (bytes) => options.onProgress?.((bytesRead += bytes), Math.max(bytesRead, bytesInAll));
  }
  await readAll(inputs, replay);
  return replay.outcome;
}
