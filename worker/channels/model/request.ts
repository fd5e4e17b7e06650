import { rewriteJson } from "../../../core/exact-json.ts";
import { InputError, isRefused, LEGS, type JsonObject, type Leg } from "../../../core/index.ts";
import { asObject, asString, MAX_NAME_LENGTH } from "../../../core/protocols/messages/index.ts";
import {
  chatFormat,
  findMediaUrls,
  findNotices,
  markCopy,
  maskResult,
  readHistory,
} from "../../../core/protocols/model/index.ts";
import { responsesFormat, restoreHistory, withholdResult } from "../../../core/protocols/model/index.ts";
import type { Endpoint, ProviderTool } from "../../../core/protocols/model/index.ts";
import { Problem } from "../../problem.ts";
import type { Incoming } from "../gate.ts";
import { toRefusal, type SessionGate } from "../session-gate.ts";
import { readBody } from "./body.ts";
import { findFresh, markRecorded, type FreshItem } from "./cursor.ts";
import { shortDigest } from "./digests.ts";
import type { OfferedTool, OpenedTurn, ToolVerdict } from "../../session/model/turn.ts";

const MAX_PROVIDER_TOOLS = 1000;

/** A request that the session has let through. */
export interface JudgedRequest {
  /** What to send: the agent's bytes, or text if a policy changed them. */
  body: Uint8Array | string;
  json: JsonObject;
  model: string;
  /** In characters, to estimate tokens from if the provider reports none. */
  length: number;
  filtersImages: boolean;
  dormant: OpenedTurn["dormant"];
  /** The gateway asked for the usage of a stream, and the agent did not. */
  hidesUsage: boolean;
  /** Why tools were taken out of the request, for the reply to say. */
  note: string | undefined;
}

function readLegs({ headers }: Incoming): Leg[] | undefined {
  const legs = headers
    .get("trifence-legs")
    ?.toLowerCase()
    .match(/[^\s,]+/g);
  if (!legs || legs.every((leg) => LEGS.includes(leg as Leg))) return (legs ?? undefined) as Leg[] | undefined;
  throw new InputError('The header trifence-legs takes "untrusted", "private", or both with a comma between.');
}

/** Gemini names the model in the path. */
function readModel({ model }: JsonObject, path: string): string {
  return (/models\/(.+):\w+$/i.exec(path)?.[1] ?? asString(model) ?? "unknown").slice(0, MAX_NAME_LENGTH);
}

/** Says whether any result was changed. */
function applyToResults(gate: SessionGate, fresh: FreshItem[], { results }: OpenedTurn, isRecorded: boolean): boolean {
  const changed = fresh.filter((one, nth) => {
    const decision = results[nth];
    if (decision && decision.verdict !== "allow" && one.item.type === "result") {
      if (decision.verdict === "modify") maskResult(one.node, one.item.content, decision.content);
      else withholdResult(one.node, decision.reason);
      return true;
    }
    if (isRecorded) markRecorded(gate.session, one);
    return false;
  });
  return changed.length > 0;
}

const toOffer = ({ tool, args, kind, showsUse }: ProviderTool): OfferedTool => ({ tool, args, kind, showsUse });

/** Takes the refused tools out of the request, so that the agent can go on without them. Gives each one's refusal. */
async function removeRefused(
  gate: SessionGate,
  tools: ProviderTool[],
  verdicts: ToolVerdict[],
  deadline: number,
): Promise<{ reason: string; isNews?: boolean }[]> {
  const refusals = tools.map(async (tool, nth) => {
    const first = verdicts[nth] as ToolVerdict;
    // Every request offers the tool again, so only the first waits for a person.
    const judged = await gate.resolve(
      first,
      () => gate.transact("judgeOffer", toOffer(tool)),
      first.isNews ? deadline : 0,
    );
    if (judged.decision.verdict === "allow") return [];
    const { problem } = toRefusal(judged);
    if (!tool.remove) throw new Problem(403, problem.reason, problem);
    const reason = `Trifence took ${tool.tool} out of the request. ${problem.reason}`;
    tool.remove(reason);
    return { reason, isNews: first.isNews };
  });
  return (await Promise.all(refusals)).flat();
}

/** Has the session record and judge what is new in a request, and edits the request as the session says. */
export async function judgeRequest(
  request: Incoming,
  gate: SessionGate,
  { purpose, format }: Endpoint,
  path: string,
  approvalWait: number,
): Promise<JudgedRequest> {
  const { bytes, text, json } = await readBody(request);
  const model = readModel(json, path);
  const isCount = purpose === "count";
  const history = readHistory(format?.messages(json) ?? []);
  const tools = [...findMediaUrls(json), ...((!isCount && format?.providerTools(json)) || [])];
  if (tools.length > MAX_PROVIDER_TOOLS) {
    throw new Problem(413, `A request can hold at most ${MAX_PROVIDER_TOOLS} URLs and tools for the provider to run.`);
  }
  const references = (format?.references(json) ?? []).filter((reference) => reference != null);
  const notices = format === responsesFormat ? findNotices(json) : [];
  const fresh = await findFresh(gate.session, history);
  const opened = await gate.transact("openTurn", {
    model: isCount ? undefined : model,
    items: fresh.map(({ key, digest, item }) => ({ key, digest, item: markCopy(item, history) })),
    underToken: gate.token !== undefined,
    legs: readLegs(request),
    references: await Promise.all(references.map((reference) => shortDigest(JSON.stringify(reference)))),
    tools: tools.map(toOffer),
    previous: asString(json.previous_response_id),
    conversation: asString(asObject(json.conversation).id ?? json.conversation),
    notices,
  });
  if (opened.refusal && isRefused(opened.refusal.decision)) {
    const { problem } = toRefusal(opened.refusal);
    throw new Problem(403, problem.reason, problem);
  }

  const masked = applyToResults(gate, fresh, opened, !isCount);
  const removed = await removeRefused(gate, tools, opened.tools, Date.now() + approvalWait);
  const restores = format === responsesFormat && (notices.length > 0 || opened.refusals !== undefined);
  if (restores) restoreHistory(json, opened.refusals ?? [], opened.notices);
  const options = asObject(json.stream_options);
  // A Chat Completions stream reports its tokens only if asked to.
  const hidesUsage = opened.hasBudget && format === chatFormat && json.stream === true && !options.include_usage;
  if (hidesUsage) json.stream_options = { ...options, include_usage: true };
  const isChanged = format?.restore?.(json) || masked || removed.length > 0 || restores || hidesUsage;
  const note = removed.flatMap(({ reason, isNews }) => (isNews ? reason : [])).join("\n\n") || undefined;
  const body = isChanged ? rewriteJson(text, json) : bytes;
  const { filtersImages, dormant } = opened;
  return { body, json, model, length: text.length, filtersImages, dormant, hidesUsage, note };
}
