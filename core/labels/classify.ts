// Labels say what each tool is. This folder compiles them, and applies them to a call event to give a `Call`.
import { assessChannel, type ChannelAssessment } from "../channels/index.ts";
import { holds } from "../conditions/condition.ts";
import type { RuleObjection } from "../engine/ruling.ts";
import { messageOf } from "../errors.ts";
import type { CallEvent } from "../events.ts";
import { sizeOf, type JsonObject } from "../json.ts";
import { LEGS, legsFrom, unionOfLegs, type Leg } from "../legs.ts";
import { parseUrl } from "../net/index.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { NOBODY } from "../readers/readers.ts";
import type { Effects, WorkspaceView } from "../workspace/effects.ts";
import type { Call } from "./call.ts";
import { staysInside } from "./destinations.ts";
import { compileCase, type Case } from "./labels.ts";

const MAX_NESTING = 64;

const UNLISTED = compileCase({ legs: [...LEGS] });

/** What labelling may know of the session. */
export interface LabellingView extends WorkspaceView {
  vars: JsonObject;
  isSubAgent: boolean;
}

export interface Classified {
  call: Call;
  /** Why the call is denied before any policy is consulted. */
  refusal?: RuleObjection;
}

function findCase(cases: readonly Case[], { tool, args }: CallEvent, vars: JsonObject): Case | undefined {
  return cases.find(({ label }) => label.when === undefined || holds(label.when, { tool, args, vars }));
}

function hostRequested({ args: { url } }: CallEvent): string | undefined {
  return (typeof url === "string" && parseUrl(url)?.hostname) || undefined;
}

/** Whether one of the label and the workspace says where the call goes, while the other sends somewhere unknown. */
function isPartlyDescribed({ label, legs }: Case, effects: Effects | undefined): boolean {
  const byLabel = (label.destinations ?? label.audience) !== undefined;
  const byWorkspace = (effects?.destinations ?? effects?.audience) !== undefined;
  return byLabel
    ? !byWorkspace && effects?.legs.includes("outbound") === true
    : byWorkspace && legs.outbound && !label.opens;
}

/** `added` are the legs that the harness and the channel saw for themselves. */
function buildCall(event: CallEvent, found: Case, subAgent: boolean, added: readonly Leg[], effects?: Effects): Call {
  const { label } = found;
  const own = effects ? unionOfLegs(found.legs, legsFrom(effects.legs)) : found.legs;
  const awaitsReaders = found.legs.private && label.readers !== undefined;
  const hasNoReaders = (found.legs.private && !awaitsReaders) || added.includes("private");
  const groups = effects?.legs.includes("private") ? (effects.secret ? [] : (effects.readers ?? [])) : undefined;
  // A tool that also sends is more than a lookup, unless its label says what an empty result is.
  const isLookup = label.empty !== false && !effects?.opaque && (label.empty !== undefined || !own.outbound);
  return {
    id: event.id,
    session: event.session,
    tool: event.tool,
    args: event.args,
    argsDropped: undefined,
    file: event.file,
    line: event.line,
    subAgent,
    label,
    unlisted: found === UNLISTED,
    legs: added.length > 0 ? unionOfLegs(own, legsFrom(added)) : own,
    subject: effects?.subject ?? (event.channel || label.destinations ? hostRequested(event) : undefined),
    workspaceNote: effects?.note,
    lookup: isLookup && !added.includes("private"),
    readers: hasNoReaders ? NOBODY : groups && { ...NOBODY, groups },
    awaitsReaders: awaitsReaders ? (found.isPreset ? "preset" : "declared") : undefined,
    secret: effects?.secret,
    reaches: effects?.destinations,
    audience: label.audience ? [label.audience, effects?.audience ?? []].flat() : effects?.audience,
    onlyReadsPages: effects?.onlyReadsPages,
    links: effects?.links,
    checkedArguments: effects?.checkedArguments,
    route: undefined,
    oversizedText: event.facts?.oversizedText,
    sendsElsewhere: added.includes("outbound") || isPartlyDescribed(found, effects),
  };
}

function denial(cause: string, advice: string, next?: string): RuleObjection {
  return { rule: "label", objection: { verdict: "deny", cause, next, advice, evidence: [] } };
}

function applyLabel(file: PolicyFile, event: CallEvent, view: LabellingView): Classified {
  const { labels } = file;
  const channel: ChannelAssessment = assessChannel(event, file);
  const found =
    findCase(channel.cases ?? labels.findCases(event.tool) ?? [], event, view.vars) ?? channel.fallback ?? UNLISTED;
  const effects = labels.workspace.analyse(found.label, event, view);
  let call = buildCall(event, found, view.isSubAgent, [...(event.legs ?? []), ...(channel.legs ?? [])], effects);
  if (channel.route) call = { ...call, route: channel.route };
  const mayBeTrusted = call.legs.outbound && labels.trusted.length > 0 && !call.sendsElsewhere && !call.audience;
  if (mayBeTrusted && staysInside(call, labels.isTrusted)) call = { ...call, legs: { ...call.legs, outbound: false } };

  const deny = found.label.deny ?? effects?.deny;
  if (deny === undefined) return { call, refusal: channel.refusal };
  return {
    call,
    refusal: denial(deny, "A `deny` in the policy file, or one that is built in, applies. Make the call yourself."),
  };
}

/** Never throws: a call that cannot be labelled has all three legs, and is denied. */
export function classify(file: PolicyFile, event: CallEvent, view: LabellingView): Classified {
  const unlabelled = (): Call => ({ ...buildCall(event, UNLISTED, view.isSubAgent, []), unlisted: false });
  if (sizeOf(event.args, MAX_NESTING) === Infinity) {
    const cause = `The arguments nest more than ${MAX_NESTING} levels deep.`;
    const call = { ...unlabelled(), args: {}, argsDropped: true };
    return { call, refusal: denial(cause, "This limit cannot be changed.", "Send flatter arguments.") };
  }
  try {
    return applyLabel(file, event, view);
  } catch (error) {
    const cause = `${event.tool} could not be labelled: ${messageOf(error)}.`;
    const advice = `If the call was right, correct the label of ${event.tool} under \`tools:\`.`;
    return { call: unlabelled(), refusal: denial(cause, advice, "Check the call's arguments.") };
  }
}
