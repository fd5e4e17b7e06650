import { isRefused, type Event, type JsonObject, type PolicyFile } from "../core/index.ts";
import type { Outcome } from "./outcome.ts";
import { SessionReplay, type StepOptions } from "./session-replay.ts";
import { readGroup, type Conversation, type FileGroup, type RecordedEvent } from "./transcripts/index.ts";
import { TextBudget } from "./triage/index.ts";

export interface ReplayOptions extends StepOptions {
  /** Facts for every session. They win over a transcript's own. */
  vars?: JsonObject | undefined;
  /** Start every session with `untrusted` lit (true) or not (false). Left out, the format decides. */
  untrustedPrompt?: boolean | undefined;
}

const UNJOINED =
  "this call and earlier ones are each a trace of their own, and if they are one run, this call is refused. " +
  "Give each run one parent span, a gen_ai.conversation.id or a session.id";

const MAY_BE_ONE =
  "an earlier file has a session with this id, and if the two are one, this call is refused. " +
  "If they are, start only the first with a session event. If not, start each with one";

export function newOutcome(): Outcome {
  const summary = { files: 0, sessions: 0, calls: 0, denied: 0, asked: 0 };
  return { summary, findings: [], errors: [], warnings: [], skipped: [] };
}

function isListed({ labels }: PolicyFile, tool: string): boolean {
  return labels.findCases(tool) !== labels.findCases("");
}

/** Decides the events of one group of files. */
class GroupReplay {
  readonly outcome = newOutcome();
  readonly #options: ReplayOptions;
  readonly #tally = { outcome: this.outcome, positions: new WeakMap<object, number>(), budget: new TextBudget() };
  /** Weak, so that a session's state goes once its reader has no more use for it. */
  readonly #sessions = new WeakMap<Conversation, SessionReplay>();
  /** Those whose calls say what their results were put through. */
  readonly #listingInspections = new WeakSet<Conversation>();
  readonly #reported = new Set<string>();

  constructor(options: ReplayOptions) {
    this.#options = options;
  }

  play({ conversation, event, isAttachment, shortName, copyOf }: RecordedEvent): void {
    const { file, untrustedPrompt = conversation.untrustedPrompt } = this.#options;
    if (
      event.type === "call" &&
      shortName !== undefined &&
      (isListed(file, shortName) || !isListed(file, event.tool))
    ) {
      event.tool = shortName;
    }
    if (event.type === "prompt" && untrustedPrompt) event.legs = [...(event.legs ?? []), "untrusted"];
    const known = this.#sessions.get(conversation);
    const session = known ?? this.#open(conversation, event);

    if (conversation.isGuess) {
      if (!isAttachment && session.probe(event)) this.#reportOnce("errors", event, UNJOINED);
    } else if (event.type === "call" && isAttachment) session.attach(event);
    else {
      const { missing, unproven, decision } = session.play(event, copyOf);
      const earlier = conversation.mayContinue && this.#sessions.get(conversation.mayContinue);
      if (earlier?.probe(event) && !isRefused(decision)) this.#reportOnce("errors", event, MAY_BE_ONE);
      if (event.type === "call" && (event.inspected || event.watched)) this.#listingInspections.add(conversation);
      for (const name of this.#listingInspections.has(conversation) ? [] : (unproven ?? [])) {
        const message = `this record is from 0.1.0, and does not say whether "${name}" searched its results`;
        this.#reportOnce("warnings", event, `${message}. The verdicts hold only if it was recorded under that policy`);
      }
      for (const name of missing ?? []) {
        const message = `the policy needs what "${name}" finds in results, and this record holds neither that nor the results`;
        this.#reportOnce("errors", event, `${message}. Check it under the policy that recorded it`);
      }
    }
    if (!known && untrustedPrompt) {
      this.play({
        kind: "event",
        conversation,
        event: { type: "prompt", session: event.session, file: event.file, line: event.line },
      });
    }
  }

  /** Reports a problem at the first place in each file where it is met. */
  #reportOnce(kind: "errors" | "warnings", { file = "", line }: Event, message: string): void {
    if (!this.#reported.has(file + message)) this.outcome[kind].push({ file, line, message });
    this.#reported.add(file + message);
  }

  tryPlay(item: RecordedEvent): void {
    try {
      this.play(item);
    } catch (error) {
      // The engine's own message may quote the record.
      const isPolicy = item.event.type === "policy";
      const invalid = "the policy that this event adds is not valid, or is one too many";
      this.#reportOnce(
        "errors",
        item.event,
        isPolicy ? invalid : `this record cannot be replayed (${(error as Error).name})`,
      );
    }
  }

  #open(conversation: Conversation, root: Event): SessionReplay {
    const { vars } = this.#options;
    if (root.type === "session" && vars) root.vars = { ...root.vars, ...vars };
    const session = new SessionReplay(this.#options, this.#tally, root);
    this.#sessions.set(conversation, session);
    if (!conversation.isGuess) this.outcome.summary.sessions++;
    return session;
  }
}

/** Reads a group of files and decides its events. `onBytes` is told the size of each read. */
export async function replayGroup(
  group: FileGroup,
  options: ReplayOptions,
  onBytes?: (bytes: number) => void,
): Promise<Outcome> {
  const replay = new GroupReplay(options);
  const { summary, findings, errors, warnings } = replay.outcome;
  for await (const items of readGroup(group, onBytes)) {
    for (const item of items) {
      if (item.kind === "event") replay.tryPlay(item);
      else (item.kind === "error" ? errors : warnings).push(item.remark);
    }
  }
  summary.files = group.flat().length;
  summary.denied = findings.filter(({ verdict, observed }) => verdict === "deny" && !observed).length;
  summary.asked = findings.filter(({ verdict, observed }) => verdict === "ask" && !observed).length;
  return replay.outcome;
}
