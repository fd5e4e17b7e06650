import type { Decision } from "../../core/decision.ts";
import type { CallEvent, PromptEvent, ResultEvent } from "../../core/events.ts";
import { GatewayError } from "./errors.ts";
import { post, type Gateway } from "./post.ts";

export interface Harness extends Gateway {
  /** The harness key. */
  key: string;
}

export type Reported = Omit<PromptEvent, "session"> | Omit<CallEvent, "session"> | Omit<ResultEvent, "session">;
export type Answer = Decision & { approval?: string };

const VERDICT = /^(?:allow|modify|ask|deny)$/;

/** Reports one event to a session and gives its decision. A reply that is no decision is never taken for `allow`. */
export async function report(
  harness: Harness,
  session: string,
  event: Reported,
  signal?: AbortSignal,
): Promise<Answer> {
  const route = `/v1/sessions/${encodeURIComponent(session)}/events`;
  const send = async (sent: Reported): Promise<Answer> => {
    const answer = await post<Answer | null>(harness, harness.key, route, { ...sent, session }, { signal });
    if (!answer || !VERDICT.test(answer.verdict)) throw new GatewayError("The Trifence gateway gave no decision.", 200);
    return answer;
  };
  try {
    return await send(event);
  } catch (error) {
    if (event.type !== "result" || !(error instanceof GatewayError && error.status === 413)) throw error;
    // Too large to inspect: without its content, it counts as data.
    return send({ ...event, content: undefined });
  }
}
