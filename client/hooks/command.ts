// The hook as a process: options and an event come in, and a reply goes out.
import { readFileSync, writeSync } from "node:fs";
import { InputError } from "../../core/errors.ts";
import { isObject, parseJson } from "../../core/json.ts";
import { adoptGeminiVariables, isPromptUntrusted } from "./environment.ts";
import { getHost } from "./hosts/index.ts";
import { answerHook } from "./index.ts";

export const HOOK_OPTIONS = {
  project: { type: "string" },
  data: { type: "string" },
  "host-pid": { type: "string" },
  "untrusted-prompt": { type: "boolean" },
} as const;

interface HookFlags {
  project?: string;
  data?: string;
  "host-pid"?: string;
  "untrusted-prompt"?: boolean;
}

/** A reply this short always fits in the pipe. */
const MAX_DIRECT_REPLY_LENGTH = 128;

/** Answers the event on standard input for the host called `name`. */
export async function runHook(name: string, flags: HookFlags): Promise<void> {
  getHost(name);
  adoptGeminiVariables();
  const input = parseJson(readFileSync(0, "utf8").replace(/^\ufeff/, ""));
  if (!isObject(input)) throw new InputError("the hook's input must be one JSON object on standard input.");
  const { project, data, "host-pid": hostPid, "untrusted-prompt": untrustedPrompt = isPromptUntrusted() } = flags;
  const reply = JSON.stringify(await answerHook(input, { name, project, data, hostPid, untrustedPrompt }));
  // Most replies are `{}`, and setting up `process.stdout` is slow.
  if (reply.length <= MAX_DIRECT_REPLY_LENGTH) writeSync(1, reply);
  else process.stdout.write(reply);
}
