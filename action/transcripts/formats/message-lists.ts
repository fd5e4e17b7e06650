import type { JsonObject } from "../../../core/index.ts";
import type { Agent } from "../agent.ts";
import type { Format } from "../format.ts";
import { conversationsIn, type Conversation } from "../messages/conversations.ts";
import { isMessage, readMessage } from "../messages/message.ts";
import { forgetOldest, idOf, looksLikeCall } from "../values.ts";

const REMEMBERED_RESPONSES = 1024;

const nameOf = (record: JsonObject): string | undefined =>
  idOf(record.session_id ?? record.sessionId ?? record.thread_id ?? record.conversation_id ?? record.id);

/**
 * Messages in any of the dialects under `messages/`. Messages one after another are one session, and so is each
 * record that wraps a list of them.
 */
export const messageLists: Format = {
  recognises: (record) => isMessage(record) || conversationsIn(record).length > 0,

  reader(transcript) {
    /** The session of each response, which a later request may go on from. */
    const responses = new Map<string, Agent>();
    let bare: Agent | undefined;

    function play({ wrapper, messages, response, previous }: Conversation): void {
      const earlier = previous === undefined ? undefined : responses.get(previous);
      const agent = earlier ?? transcript.open(wrapper, { id: nameOf(wrapper) });
      if (previous !== undefined && !earlier) {
        transcript.warn(
          wrapper,
          "this goes on from a response that is not in the file, so earlier calls were not checked",
        );
      }
      if (response !== undefined && responses.set(response, agent).size > REMEMBERED_RESPONSES) forgetOldest(responses);
      for (const message of messages) readMessage(message, agent);
    }

    return {
      read(record) {
        if (isMessage(record)) return readMessage(record, (bare ??= transcript.open(record)));
        const conversations = conversationsIn(record);
        for (const conversation of conversations) play(conversation);
        if (conversations.length === 0 && looksLikeCall(record)) transcript.unreadable(record);
      },
    };
  },
};
