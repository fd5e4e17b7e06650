import type { Tree } from "../replay.ts";
import type { Listener } from "./format.ts";
import type { Transcript } from "./transcript.ts";
import { argsOf, forgetOldest, idOf } from "./values.ts";

/** More than the engine keeps, so that an id is never used again while the engine has it open. */
const MOST_OPEN_CALLS = 4096;
const LONGEST_NAME = 1024;

interface OpenCall {
  id: string;
  tool: string;
  /** Calls with no result or prompt between them are one batch. */
  batch: number;
  /** A later call of the batch that has the same recorded id. */
  next: OpenCall | undefined;
  last: OpenCall | undefined;
}

/** A session or a sub-agent. It gives each call an id of its own, pairs results with calls, and plays the events. */
export class Agent implements Listener {
  readonly tree: Tree;
  readonly session: string;
  readonly #transcript: Transcript;
  /** By recorded id, or by tool for calls that have none. */
  readonly #open = new Map<string, OpenCall>();
  /** Recorded ids that stay with a call which was never answered. */
  #retired: Set<string> | undefined;
  #calls = 0;
  #batch = 0;

  constructor(transcript: Transcript, tree: Tree, session: string) {
    this.#transcript = transcript;
    this.tree = tree;
    this.session = session;
  }

  /** Starts a sub-agent, whose calls are recorded in `transcript`. */
  subAgent(node: object, name: string, transcript = this.#transcript): Agent {
    const session = name === this.session || name === this.tree.root.session ? `${name}/sub-agent` : name;
    const { file } = transcript;
    this.tree.play({ type: "session", session, parent: this.session, file, line: transcript.lineOf(node) });
    return new Agent(transcript, this.tree, session);
  }

  /** The same session, going on in another file. */
  continuedIn(transcript: Transcript): Agent {
    const agent = new Agent(transcript, this.tree, this.session);
    for (const [key, open] of this.#open) agent.#open.set(key, open);
    agent.#calls = this.#calls;
    agent.#batch = this.#batch + 1;
    return agent;
  }

  prompt(node: object, text: unknown): void {
    this.#batch++;
    if (typeof text !== "string" || text === "") return;
    const { session } = this;
    this.tree.play({ type: "prompt", session, text, file: this.#transcript.file, line: this.#transcript.lineOf(node) });
  }

  call(node: object, recordedId: unknown, tool: unknown, args: unknown): void {
    const recorded = idOf(recordedId);
    if (typeof tool !== "string" || tool === "" || tool.length > LONGEST_NAME) return this.unreadable(node);
    if (recorded !== undefined && recorded.length > LONGEST_NAME) return this.unreadable(node);
    const key = recorded ?? keyOfTool(tool);
    const first = this.#open.get(key);
    const nth = ++this.#calls;
    const id = recorded !== undefined && !first && !this.#retired?.has(key) ? recorded : `${recorded ?? "call"}#${nth}`;
    const open: OpenCall = { id, tool, batch: this.#batch, next: undefined, last: undefined };
    if (first?.batch === this.#batch) first.last = (first.last ?? first).next = open;
    else {
      // One that an earlier batch left unanswered must not take this call's result, nor lose its id to a third.
      if (first?.id === key && (this.#retired ??= new Set()).add(key).size > MOST_OPEN_CALLS)
        forgetOldest(this.#retired);
      this.#open.set(key, open);
      if (this.#open.size > MOST_OPEN_CALLS) forgetOldest(this.#open);
    }
    const { file } = this.#transcript;
    const line = this.#transcript.lineOf(node);
    this.tree.play({ type: "call", session: this.session, id, tool, args: argsOf(args), file, line });
  }

  result(node: object, recordedId: unknown, content: unknown, error = false, tool?: unknown): void {
    this.#batch++;
    const recorded = idOf(recordedId);
    const call = this.#close(recorded) ?? this.#closeUnnamed(recorded, tool) ?? recorded?.slice(0, LONGEST_NAME) ?? "?";
    const { file } = this.#transcript;
    const line = this.#transcript.lineOf(node);
    this.tree.play({ type: "result", session: this.session, call, content, error, file, line });
  }

  awaits(id: string): boolean {
    return this.#open.has(id);
  }

  unreadable(node: object): void {
    this.#transcript.unreadable(node);
  }

  #close(key: string | undefined): string | undefined {
    const open = key === undefined ? undefined : this.#open.get(key);
    if (!open || key === undefined) return undefined;
    if (open.next) {
      open.next.last = open.last;
      this.#open.set(key, open.next);
    } else this.#open.delete(key);
    return open.id;
  }

  /** Pairs a result and a call of which one has no id: by tool if the result names one, and else in order. */
  #closeUnnamed(recorded: string | undefined, tool: unknown): string | undefined {
    const byTool = typeof tool === "string" ? this.#close(keyOfTool(tool)) : undefined;
    if (byTool !== undefined || recorded !== undefined) return byTool;
    let found: [string, OpenCall] | undefined;
    for (const entry of this.#open) {
      const [, open] = entry;
      if ((tool == null || open.tool === tool) && open.batch > (found?.[1].batch ?? -1)) found = entry;
    }
    return this.#close(found?.[0]);
  }
}

function keyOfTool(tool: string): string {
  return `\0${tool}`;
}
