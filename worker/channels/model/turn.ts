import { isRefused } from "../../../core/index.ts";
import { ChatReply, ImageFilter, NO_FILTER, PlainReply, ResponsesReply } from "../../../core/protocols/model/index.ts";
import { MalformedReplyError } from "../../../core/protocols/model/index.ts";
import type {
  CallEdit,
  Frame,
  ReplyCall,
  ReplyEditor,
  TextFilter,
  WireFormat,
} from "../../../core/protocols/model/index.ts";
import type { Judged } from "../../session/index.ts";
import { toRefusal, type SessionGate } from "../session-gate.ts";
import { shortDigest } from "./digests.ts";
import type { JudgedRequest } from "./request.ts";
import type { CallVerdict } from "../../session/model/turn.ts";

/** Well within the number of calls that the engine keeps open. */
const MAX_CALLS = 256;
const MAX_LOGGED_IMAGES = 16;
const MAX_LOGGED_URL_LENGTH = 2048;
const CHARACTERS_PER_TOKEN = 4;

function toEdit({ tool }: ReplyCall, judged: Judged, approvalWait: number): CallEdit {
  const { decision, approval } = judged;
  if (!isRefused(decision)) return decision.verdict === "modify" ? { args: decision.args } : {};
  // With no wait, as under `trifence run` with no terminal, there may be nobody who could answer.
  const reason =
    approvalWait === 0 && approval?.status === "pending"
      ? `${decision.reason} Nobody has granted approval ${approval.id}, and nothing has been done.`
      : toRefusal(judged).problem.reason;
  return { refusal: `Trifence did not run ${tool}. ${reason}` };
}

/** The reply's half of one turn: it joins the editor of the reply to the session that judges its calls. */
export class Turn {
  readonly editor: ReplyEditor;
  /** Set once the agent has hung up. It would never learn of a call that was released after that. */
  isAbandoned = false;
  readonly #gate: SessionGate;
  readonly #request: JudgedRequest;
  readonly #approvalWait: number;
  readonly #images = new Set<string>();
  #calls: ReplyCall[] = [];
  #verdicts: CallVerdict[] = [];
  #recording: Promise<CallVerdict[]> | undefined;

  /** Without `format`, the reply holds no calls and no text for a person. */
  constructor(
    gate: SessionGate,
    request: JudgedRequest,
    format: WireFormat | undefined,
    isStream: boolean,
    approvalWait: number,
  ) {
    this.#gate = gate;
    this.#request = request;
    this.#approvalWait = approvalWait;
    const newFilter = (): TextFilter => this.#newFilter();
    this.editor = format?.newReply(newFilter, isStream) ?? new PlainReply(newFilter, false);
    if (this.editor instanceof ChatReply) this.editor.hidesUsage = request.hidesUsage;
  }

  /** Has the finished reply's calls judged. Says whether any of them waits for an answer. */
  async judge(): Promise<boolean> {
    const calls = this.editor.finish();
    if (calls.length > MAX_CALLS) throw new MalformedReplyError(`holds more than ${MAX_CALLS} calls`);
    this.#calls = calls;
    const recording = this.record();
    // With no call to judge, the reply need not wait for the write, which is sent before the agent can ask again.
    if (calls.length === 0) this.#gate.waitUntil(recording);
    else this.#verdicts = await recording;
    return this.#verdicts.some(({ approval }) => approval?.status === "pending");
  }

  /** Records the turn, once. A reply that failed has no calls, but its tokens count and its text has been seen. */
  record(): Promise<CallVerdict[]> {
    return (this.#recording ??= this.#closeTurn());
  }

  /** Waits for the answers to held calls, and gives the rest of the reply. */
  async release(): Promise<Frame[]> {
    const gate = this.#gate;
    const verdicts = this.#verdicts;
    const siblings = verdicts.map(({ id }) => id);
    const deadline = Date.now() + this.#approvalWait;
    const edits = this.#calls.map(async (call, nth) => {
      const first = verdicts[nth] as CallVerdict;
      const judgeAgain = async (): Promise<Judged> =>
        this.isAbandoned ? { decision: first.decision } : gate.transact("judgeCall", { call, id: first.id, siblings });
      return toEdit(call, await gate.resolve(first, judgeAgain, deadline), this.#approvalWait);
    });
    const frames = this.editor.release(await Promise.all(edits), this.#request.note);
    const changes = this.editor instanceof ResponsesReply && this.editor.changes;
    if (changes) await gate.transact("keepChanges", changes);
    return frames;
  }

  #newFilter(): TextFilter {
    if (!this.#request.filtersImages) return NO_FILTER;
    const { labels, gateway } = this.#gate.file;
    const filter = new ImageFilter(labels.isTrusted, (url) => {
      if (this.#images.size < MAX_LOGGED_IMAGES) this.#images.add(url.slice(0, MAX_LOGGED_URL_LENGTH));
    });
    if (!gateway.observe) return filter;
    return { push: (text) => (filter.push(text), text), flush: () => (filter.flush(), "") };
  }

  async #closeTurn(): Promise<CallVerdict[]> {
    const { model, length, dormant } = this.#request;
    const { usage, references } = this.editor;
    const prose = this.editor.prose.join("");
    // A reply that reports no tokens, or is cut off before it does, must not be free.
    const estimate = (characters: number): number => Math.ceil(characters / CHARACTERS_PER_TOKEN);
    const calls = this.#calls;
    return this.#gate.transact("closeTurn", {
      model,
      usage: usage ?? {
        input_tokens: estimate(length),
        output_tokens: estimate(prose.length + JSON.stringify(calls).length),
        cached_tokens: 0,
      },
      calls,
      prose,
      references: await Promise.all(references.map((reference) => shortDigest(JSON.stringify(reference)))),
      images: [...this.#images],
      used: this.editor instanceof ResponsesReply && this.editor.hasSearched ? dormant : undefined,
    });
  }
}
