import { isPlainlyEmpty, LEGS, type Decision, type Leg, type ResultEvent } from "../../../core/index.ts";
import type { HistoryItem } from "../../../core/protocols/model/index.ts";
import type { Transaction } from "../transaction.ts";
import { Phrases } from "./phrases.ts";
import { chooseId, takeReleased } from "./released.ts";

/** `key` is the same in every request that repeats the item. `digest` changes if the agent edits it. */
export interface KeyedItem {
  key: string;
  digest: string;
  item: HistoryItem;
}

export interface History {
  items: KeyedItem[];
  /** The request bears a session token, which the model may have got hold of. */
  underToken: boolean;
  /** From the header `trifence-legs`. */
  legs: Leg[] | undefined;
}

type PromptItem = Extract<HistoryItem, { type: "prompt" }>;
type ResultItem = Extract<HistoryItem, { type: "result" }>;

/** What is stored of an item that has been recorded. */
interface Seen {
  digest: string;
  /** For a result: its call's id in the log, and whether it was empty or was masked. */
  call?: string;
  empty?: boolean;
  masked?: boolean;
}

function toEvent({ session }: Transaction, call: string, { content, error }: ResultItem): ResultEvent {
  return { type: "result", session, call, content, error: error || undefined };
}

/** How a result is masked, without recording it. If the engine does not know `call`, every policy's masks apply. */
export function previewMasks(transaction: Transaction, item: ResultItem, call = ""): Decision {
  const { file, view } = transaction;
  if (file.gateway.observe || !view.masksResults) return { verdict: "allow" };
  return transaction.preview(toEvent(transaction, call, item)).decision;
}

/** Every request repeats the results, so each must mask them again. */
function maskAgain(transaction: Transaction, item: ResultItem, { masked }: Seen): Decision | undefined {
  return masked ? previewMasks(transaction, item) : undefined;
}

/** A call that the gateway did not release has run already, so it is recorded whatever its verdict. */
function recordEarlierCall(transaction: Transaction, { id, call }: ResultItem): string {
  const event = { type: "call", session: transaction.session, id: chooseId(transaction, id) } as const;
  if (call) transaction.submit({ ...event, tool: call.tool, args: call.args, channel: "model", observed: true });
  return event.id;
}

function recordResult(
  transaction: Transaction,
  item: ResultItem,
  underToken: boolean,
  seen: Seen | undefined,
): { call: string; empty?: boolean; decision: Decision | undefined } {
  const released = takeReleased(transaction, item.id, item.call);
  const call = released ?? seen?.call ?? recordEarlierCall(transaction, item);
  const isBelieved = !underToken || (released !== undefined && !transaction.view.ranOpaqueTool);
  const event = { ...toEvent(transaction, call, item), unverified: isBelieved ? undefined : true };
  // A hook has reported this result already.
  if (released && !transaction.view.isOpen(call)) return { call, decision: previewMasks(transaction, item, call) };
  if (!released && seen && !seen.empty) {
    // Agents shorten old results. The engine has forgotten this one's call, whose legs are lit already.
    const { change } = transaction.preview(event);
    if (change.type === "result" && change.lights) return { call, decision: maskAgain(transaction, item, seen) };
  }
  // A result that meets its label's `empty` withdraws a restriction.
  const restrictions = transaction.view.restrictions.length;
  const { decision } = transaction.submit(event);
  return { call, empty: isPlainlyEmpty(event) || transaction.view.restrictions.length < restrictions, decision };
}

/** A file in a prompt has the legs that the policy file gives the name `attachment`, and otherwise none. */
function recordAttachment(transaction: Transaction, given: Leg[] = []): void {
  const { session } = transaction;
  const { change } = transaction.preview({ type: "call", session, id: "attachment", tool: "attachment", args: {} });
  const own = change.type === "call" && !change.call.unlisted ? change.call.legs : undefined;
  const legs = LEGS.filter((leg) => own?.[leg] || given.includes(leg));
  if (legs.length > 0) transaction.submit({ type: "prompt", session, source: "an attachment", legs });
}

function mayVouch({ view }: Transaction, { underToken, legs }: History): boolean {
  return !(underToken && view.untrusted) && !legs?.includes("untrusted");
}

function recordPrompt(
  transaction: Transaction,
  { text, after, relayed, copied }: PromptItem,
  history: History,
  phrases: Phrases,
): void {
  const { session } = transaction;
  const { legs } = history;
  for (const message of after) phrases.addOther(message);
  const vouches = !relayed && !copied && mayVouch(transaction, history) && phrases.isUsersOwn(text);
  if (text.trim() !== "" || legs) {
    transaction.submit({ type: "prompt", session, text, legs, vouches: vouches ? undefined : false });
  }
  if (vouches) phrases.addPrompt(text);
  // Text that others wrote stays theirs when a later message repeats it.
  else if (relayed || legs?.includes("untrusted")) phrases.addOther(text);
}

/** Records each item that the session has not seen. Gives the decision on each result, for the channel to apply. */
export function recordHistory(transaction: Transaction, history: History): (Decision | undefined)[] {
  const { session, data } = transaction;
  const { items, underToken, legs } = history;
  if (items.length === 0) return [];
  const stored = items.map(({ key }) => data.read<Seen>(`model/seen/${session}/${key}`));
  const prompts = items.flatMap(({ item }, nth) => (item.type === "prompt" && !stored[nth] ? item.text : []));
  const phrases = new Phrases(data, mayVouch(transaction, history) ? prompts : []);

  const decisions = items.map(({ key, digest, item }, nth) => {
    const seen = stored[nth];
    if (seen?.digest === digest) return item.type === "result" ? maskAgain(transaction, item, seen) : undefined;
    const remember = (record: Seen): void => data.write(`model/seen/${session}/${key}`, record);
    if (item.type === "result") {
      const { decision, ...known } = recordResult(transaction, item, underToken, seen);
      phrases.addOther(item.content);
      remember({ digest, ...known, masked: (decision?.verdict ?? "allow") !== "allow" || seen?.masked });
      return decision;
    }
    remember({ digest });
    if (item.type === "attachment") recordAttachment(transaction, legs);
    else if (!seen) recordPrompt(transaction, item, history, phrases);
    // The user's words are the same as before, but what the harness put around them is new.
    else if (legs) transaction.submit({ type: "prompt", session, legs });
    return undefined;
  });
  phrases.save();
  return decisions;
}
