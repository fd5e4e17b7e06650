import type { Event, JsonObject, PolicyFile, Step } from "../core/index.ts";
import type { Outcome } from "./outcome.ts";

export interface CheckOptions {
  /** Files, folders and globs. `-` is standard input. */
  paths: string[];
  file: PolicyFile;
  /** Facts for every session. They win over a transcript's own. */
  vars?: JsonObject;
  /** Start every session with `untrusted` lit (true) or not (false). Left out, the format decides. */
  untrustedPrompt?: boolean;
  /** Sees each step before it is applied, with the first event of its session tree. */
  onStep?(step: Step, root: Event): void;
  onProgress?(bytesRead: number, bytesInAll: number): void;
}

export function check(_options: CheckOptions): Promise<Outcome> {
  return Promise.reject(new Error("the check is not built yet"));
}
