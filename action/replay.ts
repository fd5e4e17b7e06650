import {
  apply,
  decide,
  newState,
  type ApprovalEvent,
  type CallEvent,
  type Event,
  type JsonObject,
  type PolicyFile,
  type Ruling,
  type SessionEvent,
  type Step,
} from "../core/index.ts";
import { VERDICTS } from "../core/decision.ts";
import type { Finding, Outcome } from "./outcome.ts";
import { Places } from "./transcripts/input/places.ts";

export interface ReplayOptions {
  file: PolicyFile;
  /** Facts for every session. They win over a transcript's own. */
  vars?: JsonObject;
  /** Start every session with `untrusted` lit (true) or not (false). Left out, the format decides. */
  untrustedPrompt?: boolean;
  /** Sees each step before it is applied, with the first event of its session tree. */
  onStep?(step: Step, root: Event): void;
}

const UNTRUSTED = ["untrusted"] as const;
const RECENT_TREES = 256;

/** One run of the check: the policy, and what has come of the transcripts so far. */
export class Replay {
  readonly options: ReplayOptions;
  readonly outcome: Outcome = {
    summary: { files: 0, sessions: 0, calls: 0, denied: 0, asked: 0 },
    findings: [],
    errors: [],
    warnings: [],
    skipped: [],
  };
  readonly places: Places;
  onBytes: ((bytes: number) => void) | undefined;
  #recent: Tree[] = [];

  constructor(options: ReplayOptions) {
    this.options = options;
    this.places = new Places(this.outcome, options.onStep === undefined);
  }

  /** Starts a session tree. `untrusted` is what its format says of the prompt. */
  open(opening: SessionEvent, untrusted = false): Tree {
    const { vars, untrustedPrompt = untrusted } = this.options;
    if (vars) opening.vars = { ...opening.vars, ...vars };
    const tree = new Tree(this, opening, untrustedPrompt);
    if (this.#recent.push(tree) > RECENT_TREES) this.#recent.shift()?.shrink();
    this.outcome.summary.sessions++;
    tree.play(opening);
    const { session, file, line } = opening;
    if (untrustedPrompt) tree.play({ type: "prompt", session, file, line });
    return tree;
  }

  /** Ends a transcript and those joined to it. */
  settle(): void {
    this.#recent.length = 0;
    this.places.settle();
  }
}

/** A session and its sub-agents, which share one state. */
export class Tree {
  readonly root: SessionEvent;
  readonly #options: ReplayOptions;
  readonly #outcome: Outcome;
  readonly #untrusted: boolean;
  #state = newState();
  /** Where the finding of each call is in the outcome, for a retry or an approval to find. */
  #findings: Map<string, number> | undefined;

  constructor({ options, outcome }: Replay, root: SessionEvent, untrusted: boolean) {
    this.root = root;
    this.#options = options;
    this.#outcome = outcome;
    this.#untrusted = untrusted;
  }

  play(event: Event): void {
    if (this.#untrusted && event.type === "prompt") event.legs = [...(event.legs ?? []), ...UNTRUSTED];
    const step = decide(this.#options.file, this.#state, event);
    this.#options.onStep?.(step, this.root);
    if (event.type === "call") {
      if (!step.change.retry) {
        this.#outcome.summary.calls++;
        this.#findings?.delete(keyOf(event.session, event.id));
      }
      if (step.decision.verdict !== "allow") this.#find(event, step.decision);
    } else if (event.type === "approval") this.#answer(event);
    apply(this.#state, step);
  }

  /** Lets go of answered calls, for a file of very many sessions. A second result for one then lights both legs. */
  shrink(): void {
    this.#state = { ...this.#state, closed: [], nextClosed: 0 };
  }

  #find({ file = "", line = 0, session, id, tool }: CallEvent, ruling: Ruling): void {
    const { verdict, rule, reason, advice, evidence, unlisted } = ruling;
    const finding: Finding = { file, line, session, call: id, tool, verdict, rule, reason, advice, evidence };
    if (unlisted) finding.unlisted = unlisted;
    const { findings } = this.#outcome;
    const key = keyOf(session, id);
    const at = (this.#findings ??= new Map()).get(key) ?? findings.length;
    const earlier = findings[at];
    if (earlier) {
      const askedAgain = earlier.approved && verdict === "ask";
      if (!askedAgain && VERDICTS.indexOf(verdict) <= VERDICTS.indexOf(earlier.verdict)) return;
      this.#count(earlier, -1);
    }
    findings[at] = finding;
    this.#findings.set(key, at);
    this.#count(finding, 1);
  }

  #count({ verdict }: Finding, by: number): void {
    if (verdict === "deny") this.#outcome.summary.denied += by;
    else if (verdict === "ask") this.#outcome.summary.asked += by;
  }

  #answer({ session, calls, approve, rules, tool }: ApprovalEvent): void {
    for (const call of calls) {
      const finding = this.#outcome.findings[this.#findings?.get(keyOf(session, call)) ?? -1];
      if (finding?.verdict !== "ask" || finding.tool !== tool) continue;
      if (approve && rules.includes(finding.rule)) finding.approved = true;
      else if (!approve) delete finding.approved;
    }
  }
}

function keyOf(session: string, call: string): string {
  return `${session.length} ${session}${call}`;
}
