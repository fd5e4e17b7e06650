import { TrifenceError } from "../../../errors.ts";
import { hasRoundedNumber, parseExactJson, repeatsKey, rewriteJson } from "../../../exact-json.ts";
import { isObject, parseJson, type JsonObject } from "../../../json.ts";
import { readMessages } from "../../messages/index.ts";
import type { TextFilter } from "../images/filter.ts";

/** The provider's reply is cut short, or two clients could read different calls from it. */
export class MalformedReplyError extends TrifenceError {
  constructor(fault: string) {
    super("ERR_TRIFENCE_MODEL_REPLY", `The provider's reply ${fault}, so none of its calls were released.`);
  }
}

/** One event of a streamed reply, or a whole reply. */
export interface Frame {
  event: string | undefined;
  text: string;
  /** `text`, parsed. Set `changed` after editing it. A list item that is set to `undefined` is left out. */
  data: JsonObject;
  changed: boolean;
}

/** Ends a Chat Completions stream. It is the only frame that is not JSON. */
export const DONE = "[DONE]";

export function parseFrame(text: string, event?: string): Frame {
  const data = text === DONE ? {} : parseJson(text);
  if (!isObject(data) || repeatsKey(text, data)) throw new MalformedReplyError("holds JSON that is not well formed");
  return { event, text, data: hasRoundedNumber(text) ? (parseExactJson(text) as JsonObject) : data, changed: false };
}

/** The event is named after its `type`, in the APIs whose events have one. */
export function newFrame(data: JsonObject): Frame {
  return { event: data.type as string | undefined, text: JSON.stringify(data), data, changed: false };
}

export function frameText({ text, data, changed }: Frame): string {
  return changed ? rewriteJson(text, data) : text;
}

export interface Usage {
  /** Cached tokens included. */
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
}

export const tokenCount = (value: unknown): number => (Number.isSafeInteger(value) ? Math.max(0, value as number) : 0);

/** A call that the agent would run. */
export interface ReplyCall {
  id: string | undefined;
  tool: string;
  args: JsonObject;
  /** The arguments are not one JSON object, so each client would repair them in its own way. */
  unreadable?: true;
}

/** What becomes of a call: with neither field, it is released as it came. */
export interface CallEdit {
  /** The call is taken out, and this text is added. */
  refusal?: string;
  /** Masked arguments. */
  args?: JsonObject;
}

/** Reads the one call in `message`. `json` is its arguments, in the APIs that give those as text. */
export function readCall(message: JsonObject, json?: unknown): ReplyCall {
  const [event] = readMessages([message]);
  if (event?.type !== "call") throw new MalformedReplyError("holds a call that names no tool");
  const { id, tool, args } = event;
  if (typeof json !== "string" || json === "") return { id, tool, args };
  const parsed = parseJson(json);
  if (isObject(parsed) && !repeatsKey(json, parsed)) return { id, tool, args: parseExactJson(json) as JsonObject };
  return { id, tool, args: { input: json }, unreadable: true };
}

/** Filters the text in `holder[field]`, which is the end of its block if `isLast`. */
export function filterField(
  frame: Frame,
  holder: JsonObject,
  field: string,
  filter: TextFilter,
  isLast: boolean,
): void {
  const text = holder[field];
  if (typeof text !== "string") return;
  holder[field] = filter.push(text) + (isLast ? filter.flush() : "");
  frame.changed ||= holder[field] !== text;
}

function joinRefusals(edits: readonly (CallEdit | undefined)[]): string {
  return edits.flatMap((edit) => edit?.refusal ?? []).join("\n\n");
}

/**
 * Edits one reply as it passes: `push` each frame, call `finish` at the end, have the calls judged, then `release`.
 * Frames go on at once until the first that holds part of a call or ends the reply. From there on all are held.
 */
export abstract class ReplyEditor {
  usage: Usage | undefined;
  /** What a later request may refer to in place of repeating it: the ids of the reply and of its items. */
  readonly references: string[] = [];
  /** The model's own prose, in the pieces in which it came. */
  readonly prose: string[] = [];
  protected readonly held: Frame[] = [];
  protected readonly newFilter: () => TextFilter;
  protected readonly isStream: boolean;

  constructor(newFilter: () => TextFilter, isStream: boolean) {
    this.newFilter = newFilter;
    this.isStream = isStream;
  }

  /** Gives the frames that may go to the agent now. Throws a `MalformedReplyError`. */
  abstract push(frame: Frame): Frame[];

  /** Gives the reply's calls. Throws a `MalformedReplyError` unless the reply is complete. */
  abstract finish(): ReplyCall[];

  /** Gives the held frames. `edits` has one item for each call, and `note` is more text to add. */
  abstract release(edits: readonly CallEdit[], note?: string): Frame[];

  protected pass(frames: Frame[], hold = false): Frame[] {
    if (!hold && this.held.length === 0) return frames;
    this.held.push(...frames);
    return [];
  }

  /** As `filterField`, for the text of the answer. */
  protected filterText(frame: Frame, holder: JsonObject, field: string, filter: TextFilter, isLast: boolean): void {
    if (typeof holder[field] === "string") this.prose.push(holder[field]);
    filterField(frame, holder, field, filter, isLast);
  }

  /** A refusal can quote what the model wrote, so it passes the filter too. */
  protected notice(edits: readonly (CallEdit | undefined)[], note: string | undefined, filter: TextFilter): string {
    const text = joinRefusals([{ refusal: note }, ...edits]);
    return text && filter.push(this.prose.some(Boolean) ? `\n\n${text}` : text) + filter.flush();
  }
}
