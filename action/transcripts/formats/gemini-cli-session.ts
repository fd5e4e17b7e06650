import { basename, dirname, join } from "node:path";
import { isObject, type JsonObject } from "../../../core/index.ts";
import type { Agent } from "../agent.ts";
import type { Format } from "../format.ts";
import { responseOf } from "../messages/gemini-contents.ts";
import { spoken } from "../spoken.ts";
import { forgetOldest, listOf, looksLikeCall, objectOf, stringOf } from "../values.ts";

const FINISHED = new Set<unknown>(["success", "error", "cancelled"]);
const REMEMBERED_MESSAGES = 65_536;

const isHeader = (record: JsonObject): boolean => typeof record.sessionId === "string" && "projectHash" in record;
const parentOf = (header: JsonObject, file: string): string | undefined =>
  header.kind === "subagent" ? basename(dirname(file)) : undefined;

/** The text before any attached file, from a string, a part or a list of either. */
function typedText(content: unknown): string {
  return spoken(
    [content]
      .flat()
      .map((part) => stringOf(part) ?? stringOf(objectOf(part).text) ?? "")
      .join("\n"),
  );
}

function finish(agent: Agent, call: JsonObject): void {
  const parts = [call.result ?? []].flat();
  const [only] = parts;
  const response = parts.length === 1 && objectOf(only).functionResponse;
  const content = isObject(response) ? responseOf(response) : (call.result ?? undefined);
  agent.result(call, call.id, content, call.status !== "success", call.name);
}

/** `chats/session-*.json` and `.jsonl`. In the latter a message is written again each time that it changes. */
export const geminiCliSession: Format = {
  recognises: (record) => isHeader(record) || (record.type === "gemini" && "content" in record),
  subAgentMark: /"kind":\s*"subagent"/,

  lineage(header, file) {
    const id = stringOf(header.sessionId) ?? "";
    return {
      ids: [id],
      parent: parentOf(header, file),
      folder: /^[\w-]+$/.test(id) ? join(dirname(file), id) : undefined,
    };
  },

  reader(transcript) {
    const sessions = new Map<unknown, Agent>();
    /** For each message, whether each of its calls has had its result. */
    const seen = new Map<string, boolean[]>();
    let agent: Agent | undefined;

    function readMessage(message: JsonObject): void {
      agent ??= transcript.open(message);
      const key = stringOf(message.id) && `${agent.session} ${message.id as string}`;
      const known = key === undefined ? undefined : seen.get(key);
      const finished = known ?? [];
      if (key !== undefined && seen.set(key, finished).size > REMEMBERED_MESSAGES) forgetOldest(seen);
      if (message.type === "user")
        return known ? undefined : agent.prompt(message, typedText(message.displayContent ?? message.content));
      if (message.type !== "gemini") return looksLikeCall(message) ? agent.unreadable(message) : undefined;
      if (message.toolCalls != null && !Array.isArray(message.toolCalls)) return agent.unreadable(message);

      const calls = listOf(message.toolCalls).map(objectOf);
      for (const call of calls.slice(finished.length)) {
        if (call.agentId) transcript.family.spawned++;
        agent.call(call, call.id, call.name, call.args);
        finished.push(false);
      }
      for (const [nth, call] of calls.entries()) {
        if (finished[nth] || !(FINISHED.has(call.status) || call.result != null)) continue;
        finished[nth] = true;
        finish(agent, call);
      }
    }

    return {
      read(record) {
        if (isHeader(record)) {
          const opening = { id: stringOf(record.sessionId), parent: parentOf(record, transcript.file) };
          agent = sessions.get(record.sessionId) ?? transcript.open(record, opening);
          sessions.set(record.sessionId, agent);
        }
        // A rewind is passed over, since the calls that it takes back did run.
        const messages = record.messages ?? objectOf(record.$set).messages;
        if (messages !== undefined) for (const message of listOf(messages)) readMessage(objectOf(message));
        else if (!isHeader(record) && !record.$set) readMessage(record);
      },
    };
  },
};
