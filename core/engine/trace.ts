import type { CallEvent } from "../events.ts";
import { classify } from "../labels/classify.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import type { TracedValue } from "../provenance/index.ts";
import { Session, findPolicies } from "./session.ts";
import type { State } from "./state.ts";

/**
 * Says where each destination, target and link of a call came from. Undefined if nothing keeps that record: it takes
 * a `provenance` policy, a reviewer or `keep_results`.
 */
export function traceValues(file: PolicyFile, state: State, event: CallEvent): TracedValue[] | undefined {
  const tracer = findPolicies(file, state).policies.all.find(({ policy }) => policy.trace);
  const session = new Session(file, state, event.session);
  return tracer?.policy.trace?.(classify(file, event, session).call, state.policies[tracer.key], session);
}
