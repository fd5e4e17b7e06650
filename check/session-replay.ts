import { findOpen, toCallKey } from "../core/engine/open-calls.ts";
import { ALLOW, apply, decide, isRefused, isStricter, newState } from "../core/index.ts";
import type { ApprovalEvent, CallEvent, Event, Place, PolicyFile, Ruling, Step } from "../core/index.ts";
import type { Finding, Outcome } from "./outcome.ts";
import { Triage, type TextBudget } from "./triage/index.ts";

export interface StepOptions {
  file: PolicyFile;
  /** Sees each step before it is applied, with the first event of its session tree. */
  onStep?: ((step: Step, root: Event) => void) | undefined;
}

/** What the sessions of one group of files share. */
export interface Tally {
  outcome: Outcome;
  /** Where a call's finding is in the outcome: by its open call for a retry, and by its event for a fork's copy. */
  positions: WeakMap<object, number>;
  budget: TextBudget;
}

/** A session and its sub-agents, which share one state. It decides their events and keeps the findings. */
export class SessionReplay {
  readonly #options: StepOptions;
  readonly #tally: Tally;
  readonly #root: Event;
  readonly #state = newState();
  readonly #triage: Triage;
  /** Where the finding of the latest call with each id is in the outcome, for an approval to find. */
  #latest: Map<string, number> | undefined;
  /** Where each sub-agent started, which the engine does not keep. */
  #openings: Map<string, Place> | undefined;

  constructor(options: StepOptions, tally: Tally, root: Event) {
    this.#options = options;
    this.#tally = tally;
    this.#root = root;
    this.#triage = new Triage(this.#state, tally.budget);
  }

  /** `copyOf` is set for a call that a fork copied. It lights its legs here too, but counts only once. */
  play(event: Event, copyOf?: Event): Step {
    const step = decide(this.#options.file, this.#state, event);
    this.#options.onStep?.(step, this.#root);
    this.#triage.note(step);
    apply(this.#state, step);
    const { decision, change } = step;
    if (event.type === "call" && change.type === "call") {
      if (!change.retry && !copyOf) this.#tally.outcome.summary.calls++;
      if (!change.retry) this.#latest?.delete(toCallKey(event.session, event.id));
      if (decision.verdict !== "allow") this.#report(event, this.#toFinding(event, decision), copyOf);
      if (step.observed && !change.retry && !copyOf) {
        this.#tally.outcome.findings.push({
          ...this.#toFinding(event, step.observed),
          observed: true,
          stopped: undefined,
        });
      }
    } else if (event.type === "result") {
      // Whatever the policy says now, a call with a result did run.
      const finding =
        this.#latest && this.#tally.outcome.findings[this.#latest.get(toCallKey(event.session, event.call)) ?? -1];
      if (finding) finding.stopped = undefined;
    } else if (event.type === "approval") this.#answer(event);
    else if (event.type === "session" && event.parent !== undefined)
      (this.#openings ??= new Map()).set(event.session, event);
    return step;
  }

  /** A file that came with a prompt lights what `read` would have. It is no call of the agent's, so it is not judged. */
  attach(read: CallEvent): void {
    const step = decide(this.#options.file, this.#state, { ...read, observed: true });
    const call = step.change.type === "call" && step.change.call;
    if (!call || call.unlisted || !(call.legs.untrusted || call.legs.private)) return;
    this.#options.onStep?.({ ...step, decision: ALLOW }, this.#root);
    apply(this.#state, step);
    this.play({ type: "result", session: read.session, call: read.id, file: read.file, line: read.line });
  }

  /** Plays an event with no finding and no count. Gives the ruling if earlier calls get it refused. */
  probe(event: Event): Ruling | undefined {
    const step = decide(this.#options.file, this.#state, event);
    apply(this.#state, step);
    return isRefused(step.decision) && step.decision.evidence.length > 0 ? step.decision : undefined;
  }

  #toFinding(event: CallEvent, ruling: Ruling): Finding {
    const evidence = ruling.evidence.map((source) => {
      const opening = source.kind === "sub-agent" ? this.#openings?.get(source.call) : undefined;
      return opening ? { ...source, file: opening.file, line: opening.line } : source;
    });
    return this.#triage.toFinding(event, { ...ruling, evidence });
  }

  #report(event: CallEvent, finding: Finding, copyOf: Event | undefined): void {
    const { positions, outcome } = this.#tally;
    const original = copyOf && outcome.findings[positions.get(copyOf) ?? -1];
    if (original?.rule === finding.rule && original.verdict === finding.verdict) {
      (original.copies ??= []).push({ file: finding.file, session: finding.session });
      return;
    }
    const call = findOpen(this.#state, event.session, event.id) ?? event;
    const at = positions.get(call) ?? outcome.findings.length;
    positions.set(call, at).set(event, at);
    (this.#latest ??= new Map()).set(toCallKey(event.session, event.id), at);
    // A retry replaces its call's finding only if it fared worse.
    const earlier = outcome.findings[at];
    const isAskedAgain = earlier?.approved && finding.verdict === "ask";
    if (!earlier || isAskedAgain || isStricter(finding.verdict, earlier.verdict)) outcome.findings[at] = finding;
  }

  #answer({ session, calls, approve, rules, tool }: ApprovalEvent): void {
    for (const call of calls) {
      const finding = this.#tally.outcome.findings[this.#latest?.get(toCallKey(session, call)) ?? -1];
      if (finding?.verdict !== "ask" || finding.tool !== tool) continue;
      if (approve && rules.includes(finding.rule)) finding.approved = true;
      else if (!approve) delete finding.approved;
    }
  }
}
