import type { Listener } from "../format.ts";
import { readMessage } from "../messages/message.ts";
import type { Place, Transcript } from "../transcript.ts";
import { idOf } from "../values.ts";
import { firstOf, type Convention, type ToolRun } from "./convention.ts";
import { openinference } from "./openinference.ts";
import { otelGenai } from "./otel-genai.ts";
import type { Span } from "./span.ts";

const CONVENTIONS: readonly Convention[] = [otelGenai, openinference];

/** When and where something was recorded. `span` is the id of the span that has it. */
export interface Moment {
  trace: Trace;
  span: string | undefined;
  place: Place;
  start: number;
  end: number;
}

export type TimedCall = Moment & ToolRun & { failed?: boolean };

/** What is kept of the spans of one trace, which come in any order. */
export class Trace {
  readonly id: string;
  conversation: string | undefined;
  /** Calls that have a span, by its id. */
  readonly runs = new Map<unknown, TimedCall>();
  /** Calls that a model's messages have, by call id. Most are echoes of `runs`. */
  readonly mentions = new Map<unknown, TimedCall>();
  /** Results that a model's messages have, by call id. */
  readonly results = new Map<unknown, unknown>();
  /** What the first model was told. Later ones also hear from tools and other agents in the user's role. */
  opening: (Moment & { prompts: unknown[] }) | undefined;
  readonly #parents = new Map<string | undefined, string | undefined>();
  readonly #owners = new Map<string | undefined, TimedCall | undefined>();

  constructor(id: string) {
    this.id = id;
  }

  add(span: Span, transcript: Transcript): void {
    this.#parents.set(span.id, span.parent);
    const conversation = idOf(firstOf(span, "gen_ai.conversation.id", "session.id"));
    // A sub-agent may have a conversation of its own, so the root span's counts for more.
    this.conversation = (span.parent === undefined ? conversation : undefined) ?? this.conversation ?? conversation;
    const moment = {
      trace: this,
      span: span.id,
      place: transcript.placeOf(span.node),
      start: span.start,
      end: span.end,
    };
    for (const convention of CONVENTIONS) {
      const run = convention.toolRun(span);
      if (!run) continue;
      // Exporters may send a span twice. Two spans that only share an id are two calls.
      const twin = this.runs.get(span.id);
      const isRepeat = twin !== undefined && twin.start === span.start && twin.tool === run.tool;
      this.runs.set(twin && !isRepeat ? span.node : span.id, { ...moment, ...run, failed: span.failed });
      return;
    }
    for (const convention of CONVENTIONS) {
      const { input, output } = convention.messages(span);
      const prompts: unknown[] = [];
      const heard = this.#listener({ ...moment, end: span.start }, prompts, transcript, true);
      for (const message of input) readMessage(message, heard);
      const said = this.#listener({ ...moment, start: span.end }, [], transcript, false);
      for (const message of output) readMessage(message, said);
      if (prompts.length > 0 && span.start < (this.opening?.start ?? Infinity)) this.opening = { ...moment, prompts };
      if (input.length + output.length > 0) return;
    }
  }

  /** The nearest call whose span is above this one. What happens under a call is a sub-agent's doing. */
  ownerOf(span: string | undefined): TimedCall | undefined {
    const passed = new Set<string | undefined>();
    let at = span;
    let owner: TimedCall | undefined;
    while (at !== undefined && !owner && !passed.has(at) && !this.#owners.has(at)) {
      passed.add(at);
      at = this.#parents.get(at);
      owner = at === undefined || at === span ? undefined : this.runs.get(at);
    }
    owner ??= this.#owners.get(at);
    for (const id of passed) this.#owners.set(id, owner);
    return owner;
  }

  #listener(moment: Moment, prompts: unknown[], transcript: Transcript, isHistory: boolean): Listener {
    return {
      prompt: (_node, text) => void prompts.push(text),
      call: (node, id, tool, args) => {
        // Without an id, a call in the history cannot be told from its own echo.
        if (isHistory && !idOf(id)) return;
        const key = idOf(id) ?? node;
        if ((this.mentions.get(key)?.start ?? Infinity) <= moment.start) return;
        this.mentions.set(key, { ...moment, id, tool, args, content: undefined });
      },
      result: (_node, id, content) => {
        if (idOf(id)) this.results.set(idOf(id), content);
      },
      awaits: (id) => this.mentions.has(id),
      unreadable: () => transcript.unreadable(moment.place),
    };
  }
}
