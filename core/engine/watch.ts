import { quickHash } from "../hash.ts";
import type { Call } from "../labels/call.ts";
import type { Labels } from "../labels/labels.ts";
import type { InForce } from "../policies/compile.ts";
import { memoize } from "../memoize.ts";
import { isNobody } from "../readers/readers.ts";
import { readsNothingNew } from "./private-reads.ts";
import type { State } from "./state.ts";
import type { Step } from "./step.ts";

const SEPARATOR = " @";

const formatSuffix = memoize((hash) => SEPARATOR + Number(hash).toString(36));

/** The settings are part of an inspection's name, since other settings would have found other facts. */
function inspection(name: string, settings: unknown): string {
  return name + formatSuffix(String(quickHash(settings) >>> 0));
}

/** Says how much of a call's result the engine needs, and for which inspections. */
export function planWatch(
  call: Call,
  policies: InForce,
  labels: Labels,
  state: State,
): Required<Pick<Step, "watch" | "inspections">> {
  const inspections: string[] = [];
  let masks = false;
  let traces = false;
  for (const { name, policy, observe, onlyTraces } of policies.inspecting) {
    // No verdict rests on a trace, so a replay does not miss it.
    if (onlyTraces) {
      traces = policy.watches?.(call) === true;
      continue;
    }
    const isMasked = !observe && policy.masksResult?.(call) === true;
    if (isMasked || policy.watches?.(call)) inspections.push(inspection(name, policy.inspects?.(call)));
    masks ||= isMasked;
  }
  if (call.awaitsReaders) inspections.push(inspection("readers", call.label.readers));
  if (labels.workspace.watches?.(call)) inspections.push("workspace");
  // A credential has no readers, so data that would have some must be searched for one.
  if (call.readers && !isNobody(call.readers)) inspections.push("credentials");
  if (inspections.length > 0 || traces) return { watch: masks ? "redact" : "content", inspections };

  if (!call.legs.private) return { watch: "none", inspections };
  // A secret ends session approvals and keeps the reviewer out. Both matter only where some policy can ask.
  if (policies.mayAsk && !state.secret) return { watch: "content", inspections };
  if (!call.lookup || readsNothingNew(state, call)) return { watch: "none", inspections };
  return { watch: call.label.empty ? "content" : "blank", inspections };
}

/** The names of the inspections that a replay needs and that its record was not put through. */
export function findMissing(needed: readonly string[], recorded: readonly string[]): string[] | undefined {
  const missing = needed.filter((one) => !recorded.includes(one)).map((one) => one.split(SEPARATOR, 1)[0] as string);
  return missing.length > 0 ? missing : undefined;
}
