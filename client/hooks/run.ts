import type { Ruling } from "../../core/decision.ts";
import type { JsonObject } from "../../core/json.ts";
import { HOOK_DIRECTORY } from "../../core/workspace/directory.ts";
import type { EventReply, ReportedEvent } from "../gateway.ts";
import { createHookClient, type Connection } from "./connection.ts";
import { Conversation } from "./conversation.ts";
import type { HookDecision, HookStage, Host, HostCall, Sender, ToolUse } from "./host.ts";
import { readName, readSender } from "./input.ts";
import { uniqueName, type RecordStore } from "./record-store.ts";

/** A host writes its transcript a little late. After this wait, a conversation's origin is unknown for good. */
const ORIGIN_TRIES = 4;
const ORIGIN_PAUSE_MS = 200;

export interface HookContext {
  workspace: string;
  data: string;
  /** This host's records. */
  records: RecordStore;
  /** Throws if there is no gateway. */
  connect(): Connection;
  /** The host's process, which stays the same when a conversation is cleared. */
  hostPid?: string;
  untrustedPrompt: boolean;
  /** The gateway sees calls to these MCP servers for itself, in the same session. */
  guardedServers: string[];
}

/** What the hook keeps about a call that it put to the user, until the call's result shows that they said yes. */
interface OpenQuestion {
  approval: string;
  scope?: "session";
  directory?: JsonObject;
}

/** One run of the hook. Each stage reports a host's event to the gateway, and gives undefined if it may go on. */
export class HookRun implements Record<HookStage, () => Promise<HookDecision | undefined>> {
  readonly #host: Host;
  readonly #input: JsonObject;
  readonly #context: HookContext;
  readonly #sender: Sender;
  readonly #conversation: Conversation;

  constructor(host: Host, input: JsonObject, context: HookContext) {
    this.#host = host;
    this.#input = input;
    this.#context = context;
    this.#sender = host.readSender?.(input) ?? readSender(input);
    this.#conversation = new Conversation(context.records.within("conversations"), this.#sender.conversation);
    if (this.#sender.parent !== undefined) this.#conversation.continueFrom(this.#sender.parent);
  }

  /** Needs no gateway, so a conversation that begins while it is down still gets a clean session. */
  async start(): Promise<undefined> {
    const source = this.#host.readSource?.(this.#input) ?? this.#input.source;
    const { records, hostPid = "unknown" } = this.#context;
    const latest = records.within("processes");
    const cleared = source === "clear" ? latest.get(hostPid) : undefined;
    if (cleared !== undefined) this.#conversation.continueFrom(cleared);
    else if (source === "startup" || source === "clear") this.#conversation.begin();
    else await this.#findOrigin();
    latest.set(hostPid, this.#sender.conversation);
  }

  async prompt(): Promise<undefined> {
    const { text, untrusted, reads = [] } = this.#host.readPrompt(this.#input);
    const legs = untrusted || this.#context.untrustedPrompt ? (["untrusted"] as const) : undefined;
    const events: ReportedEvent[] = [{ type: "prompt", text, legs }];
    for (const read of reads) {
      // The host reads the file whatever the verdict, and a result tells the engine so.
      const id = `mention-${uniqueName()}`;
      events.push({ type: "call", id, ...read }, { type: "result", call: id });
    }
    // A fork's transcript, which shows its origin, may be written only after its first prompt.
    if (!(await this.#findOrigin())) return this.#postpone(events);
    for (const [index, event] of events.entries()) {
      await this.#report(event).catch((failure: unknown) => {
        // Not every host lets a hook stop a prompt, so its legs must light later. Its text may be what the gateway refused.
        this.#postpone(events.slice(index).map((left) => (left.type === "prompt" ? { type: "prompt", legs } : left)));
        throw failure;
      });
    }
  }

  async call(): Promise<HookDecision | undefined> {
    const call = this.#host.readCall(this.#input);
    if (this.#passesGateway(call.tool)) return undefined;
    for (let tries = ORIGIN_TRIES; !(await this.#findOrigin()) && this.#host.findOrigins && tries > 0; tries--) {
      await new Promise((resolve) => setTimeout(resolve, ORIGIN_PAUSE_MS));
    }
    const id = call.id ?? uniqueName();
    const directory = this.#describeDirectory(call.tool);
    const reply = await this.#reportCall(call, id, directory);
    if (directory && reply.verdict !== "allow") delete reply.args?.[HOOK_DIRECTORY];
    const decision = reply.verdict === "ask" ? await this.#hold(call, id, reply, directory) : toHookDecision(reply);
    if (call.id === undefined && decision?.verdict !== "deny") {
      const sent = { tool: call.tool, args: { ...call.args, ...decision?.args } };
      this.#running.set(`${await digestToolUse(sent)} ${id}`, "");
    }
    return decision;
  }

  async result(): Promise<HookDecision | undefined> {
    const call = this.#host.readCall(this.#input);
    const result = this.#host.readResult(this.#input);
    if (!result || this.#passesGateway(call.tool)) return undefined;
    const id = call.id ?? (await this.#findRunningCall(call));
    try {
      if (!result.mayBeDeclined) await this.#recordYes(call, id);
      const { content, error } = result;
      return toHookDecision(await this.#report({ type: "result", call: id, content, error }));
    } catch (failure) {
      // A call that the user let through at the host's prompt may light its legs only by its result.
      this.#postpone([{ type: "result", call: id }]);
      throw failure;
    }
  }

  get #running(): RecordStore {
    return this.#conversation.records.within("running");
  }

  get #questions(): RecordStore {
    return this.#conversation.records.within("questions");
  }

  /** Puts a held call to the user if the host can. If not, blocks it and tells the user how to approve it. */
  async #hold(call: ToolUse, id: string, reply: EventReply & Ruling, directory?: JsonObject): Promise<HookDecision> {
    // Few calls are held, and compiling the patterns that escape a question would slow all the others.
    const { canApproveForSession, writeApprovalNotice, writeQuestion } = await import("./question.ts");
    const { approval, approval_status: status, args } = reply;
    if (status === "rejected" || !this.#host.canAsk?.(this.#input)) {
      const notice =
        approval && status === "pending" ? writeApprovalNotice(call, reply, approval, this.#context) : undefined;
      return { verdict: "deny", reason: `Trifence: ${reply.reason}`, notice };
    }
    if (approval) {
      const scope = canApproveForSession(reply) ? "session" : undefined;
      this.#questions.set(id, JSON.stringify({ approval, scope, directory } satisfies OpenQuestion));
    }
    return { verdict: "ask", reason: writeQuestion(call, reply), args };
  }

  /** No host tells a hook what its user answered. But a call that was put to them and has a result got a yes. */
  async #recordYes(call: HostCall, id: string): Promise<void> {
    const question = this.#questions.get(id);
    if (question === undefined) return;
    this.#questions.remove(id);
    const { approval, scope, directory } = JSON.parse(question) as OpenQuestion;
    try {
      const operator = createHookClient(this.#context.data, "operatorKey");
      await operator.request(`/v1/approvals/${approval}`, { approve: true, scope });
    } catch {
      // The operator key may be elsewhere, or the approval over. The user is then asked again next time.
      return;
    }
    // This uses the approval up, so that the same call cannot pass a second time on it.
    await this.#reportCall(call, id, directory);
  }

  /** The id of the oldest running call like this one. One that was changed after it was judged is a new call. */
  async #findRunningCall({ tool, args }: ToolUse): Promise<string> {
    const digest = await digestToolUse({ tool, args });
    const name = this.#running.names().find((other) => other.startsWith(digest) && this.#running.remove(other));
    if (name !== undefined) return name.slice(digest.length + 1);
    const id = uniqueName();
    this.#postpone([{ type: "call", id, tool, args }]);
    return id;
  }

  /** Once the agent has left the workspace's root, a relative path means another file. */
  #describeDirectory(tool: string): JsonObject | undefined {
    if (!this.#host.relativeTools.includes(tool)) return undefined;
    const cwd = readName(this.#input, "cwd");
    return { [HOOK_DIRECTORY]: cwd === this.#context.workspace ? undefined : cwd };
  }

  #passesGateway(tool: string): boolean {
    return this.#context.guardedServers.some((server) => tool.startsWith(`mcp__${server}__`));
  }

  /** Says whether the conversation is now on record. */
  async #findOrigin(): Promise<boolean> {
    if (this.#conversation.isKnown) return true;
    const transcript = this.#input.transcript_path;
    if (typeof transcript !== "string") return false;
    for await (const origin of this.#host.findOrigins?.(transcript) ?? []) {
      if (this.#conversation.continueFrom(origin)) return true;
    }
    return false;
  }

  #reportCall({ tool, args, legs }: HostCall, id: string, directory?: JsonObject): Promise<EventReply> {
    return this.#report({ type: "call", id, tool, args: { ...args, ...directory }, legs });
  }

  #postpone(events: ReportedEvent[]): undefined {
    for (const event of events) this.#conversation.postpone(event, this.#sender.agent);
  }

  async #report(event: ReportedEvent): Promise<EventReply> {
    return this.#conversation.report(this.#context.connect(), event, this.#sender.agent);
  }
}

/** Only `reason` is for the model. `advice` says how to loosen the policy, so it goes to the user alone. */
function toHookDecision(reply: EventReply): HookDecision | undefined {
  if (reply.verdict === "allow") return undefined;
  const { verdict, reason, advice, args, content } = reply;
  const notice = verdict === "deny" && advice ? `Trifence: ${advice}` : undefined;
  return { verdict, reason: `Trifence: ${reason}`, args, content, notice };
}

async function digestToolUse({ tool, args }: ToolUse): Promise<string> {
  return (await import("../../core/digest.ts")).digestOf([tool, args]);
}
