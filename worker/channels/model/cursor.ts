// Every request repeats the whole conversation. The session's object knows which items it has recorded. To spare it
// the rest, each isolate also remembers what it has sent there, and sends only what is new.
import { identify, type Located } from "../../../core/protocols/model/index.ts";
import type { KeyedItem } from "../../session/model/history.ts";
import { digestHistory } from "./digests.ts";

const MAX_REMEMBERED = 200_000;

const recorded = new Set<string>();

/** An item of the request, with the keys that the session knows it by. */
export type FreshItem = Located & KeyedItem;

/** The items that this isolate has not seen `session` record. */
export async function findFresh(session: string, history: Located[]): Promise<FreshItem[]> {
  const digests = await digestHistory(session, history.flatMap(identify));
  const counts = new Map<string, number>();
  return history.flatMap((located, nth) => {
    const [identity, digest] = digests.slice(2 * nth, 2 * nth + 2) as [string, string];
    // The user can say the same thing twice, and the model can make the same call twice.
    const count = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, count);
    const key = `${identity}.${count}`;
    return recorded.has(session + key + digest) ? [] : { ...located, key, digest };
  });
}

export function markRecorded(session: string, { key, digest }: KeyedItem): void {
  if (recorded.size === MAX_REMEMBERED) recorded.clear();
  recorded.add(session + key + digest);
}
