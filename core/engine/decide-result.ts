import { ALLOW, type Decision, type Evidence } from "../decision.ts";
import type { ResultEvent, ResultFacts } from "../events.ts";
import { quickHash } from "../hash.ts";
import type { Call } from "../labels/call.ts";
import { isPlainlyEmpty, meetsEmpty } from "../labels/emptiness.ts";
import type { Labels } from "../labels/labels.ts";
import type { ActivePolicy, InForce } from "../policies/compile.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import { readersOfResult } from "../readers/of-result.ts";
import { holdsCredential } from "../secrets/index.ts";
import { collectNotes } from "./notes.ts";
import { findAnswered, findOpen } from "./open-calls.ts";
import { combine, failure, type RuleObjection } from "./ruling.ts";
import { Session, findPolicies } from "./session.ts";
import type { State } from "./state.ts";
import type { ResultChange, Step } from "./step.ts";

/** Whether a private call's result is empty, who may read it, and whether it holds a credential. */
function inspectPrivate(result: ResultEvent, call: Call, session: Session): ResultFacts {
  const { content, unverified } = result;
  const { empty, readers } = call.label;
  const args = call.argsDropped ? undefined : call.args;
  if (call.lookup && !unverified) {
    if (isPlainlyEmpty(result, { tool: call.tool, args })) return { empty: true };
    if (empty && meetsEmpty(empty, result, args, session.vars)) return { empty: true, emptyBy: quickHash(empty) };
  }
  if (content === undefined) return { empty: false };
  if (result.facts?.maskedSecret || holdsCredential([content, result.headers])) return { empty: false, secret: true };
  if (!readers || unverified) return { empty: false };
  return { empty: false, readers: readersOfResult(readers, content, args, session.vars) };
}

function inspect(
  result: ResultEvent,
  call: Call,
  policies: InForce,
  { workspace }: Labels,
  session: Session,
): ResultFacts {
  const facts: ResultFacts = call.legs.private ? inspectPrivate(result, call, session) : { empty: false };
  if (workspace.watches?.(call)) {
    const { note, secret } = workspace.inspect?.(result, call, session) ?? {};
    if (note !== undefined) facts.workspace = note;
    if (secret) facts.secret = true;
  }
  for (const { key, policy } of policies.inspecting) {
    const found = policy.watches?.(call) ? policy.inspect?.(result, call) : undefined;
    if (found !== undefined) (facts.found ??= {})[key] = found;
  }
  return facts;
}

/** A result that was empty only by another policy's `empty` condition counts as data. */
function fromRecord(facts: ResultFacts, { label, lookup }: Call): ResultFacts {
  const stillHolds = lookup && (facts.emptyBy === undefined || facts.emptyBy === quickHash(label.empty));
  return facts.empty && !stillHolds ? { ...facts, empty: false } : facts;
}

/** Masks add up, each on the content that the last one left. */
function mask(result: ResultEvent, policies: readonly ActivePolicy[]): Decision {
  if (policies.length === 0) return ALLOW;
  if (result.facts && result.content === undefined) return result.facts.ruling ?? ALLOW;
  const raised: RuleObjection[] = [];
  let content = result.content;
  for (const { name, policy } of policies) {
    try {
      const objection = policy.judgeResult?.({ ...result, content });
      if (objection) raised.push({ rule: name, objection });
      content = objection?.content ?? content;
    } catch (error) {
      raised.push(failure(name, error));
    }
  }
  const decision = combine(raised);
  return decision.verdict === "modify" ? { ...decision, content } : decision;
}

/** Text from a call that is not on record could be anything, so it lights both legs. */
function unknownResult(result: ResultEvent, policies: InForce, state: State): ResultChange {
  const { call, file, line, content, unverified } = result;
  const facts = result.facts ?? {
    empty: !unverified && isPlainlyEmpty(result),
    secret: holdsCredential(content) || undefined,
  };
  if (facts.empty && !state.forgotRefused) return { type: "result", facts };
  const source: Evidence = { call, tool: "unknown", kind: "unknown", note: "ran", file, line };
  const lights = (["untrusted", "private"] as const).map((leg) => ({ ...source, leg, note: `lit ${leg}` }));
  const notes = collectNotes(policies.all, state, (policy, own) => policy.recordUnknown?.(source, own));
  return { type: "result", facts, lights, notes };
}

export function decideResult(file: PolicyFile, state: State, event: ResultEvent): Step {
  const { policies } = findPolicies(file, state);
  const open = findOpen(state, event.session, event.call);
  const call = open?.call ?? findAnswered(state, event);
  const decision = mask(
    event,
    policies.masking.filter(({ policy }) => !call || policy.masksResult?.(call)),
  );
  if (!call) return { event, decision, change: unknownResult(event, policies, state), watch: "none" };

  const session = new Session(file, state, call.session);
  const record = event.content === undefined ? event.facts : undefined;
  const facts = record ? fromRecord(record, call) : inspect(event, call, policies, file.labels, session);
  // Content that the gateway kept has its credentials masked.
  if (event.facts?.secret) facts.secret = true;
  // The result of a refused call shows that it ran anyway.
  const unaware = open?.admitted === false ? policies.recording : [];
  const ofCall = collectNotes(unaware, state, (policy, own) => policy.recordCall?.(call, own, session));
  // The channel or hook that claimed a call has its own copy of the result.
  const ofResult = collectNotes(call.relay === "claimed" ? [] : policies.inspecting, state, (policy, own, key) => {
    const found = facts.found?.[key];
    return found === undefined ? undefined : policy.recordResult?.(found, call, own, session);
  });
  const notes = ofCall && ofResult ? [...ofCall, ...ofResult] : (ofCall ?? ofResult);
  const step: Step = { event, decision, change: { type: "result", facts, notes }, watch: "none" };
  if (!record) return step;
  const unfound = policies.inspecting.filter(({ key, policy }) => policy.watches?.(call) && !record.found?.[key]);
  const named = (always: boolean): string[] =>
    unfound.filter(({ policy }) => !!policy.alwaysFinds === always).map(({ name }) => name);
  return { ...step, missing: named(true), unproven: named(false) };
}
