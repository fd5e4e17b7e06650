// The model channel releases a call to the agent, and the agent may then send it through another channel or a hook.
// That is one call seen twice. It counts once, and is not refused the second time for legs that it lit itself.
// It may have another name by then: a client adds or drops a server's prefix, and a hook renames a shell tool.
import type { CallEvent } from "../events.ts";
import { canonicalJson } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { LEGS } from "../legs.ts";
import type { Policy } from "../policies/policy.ts";
import { hasSameArguments } from "./open-calls.ts";
import type { OpenCall, State } from "./state.ts";

export const isFromModel = ({ channel }: CallEvent): boolean => channel === "model";

const addsPrefix = (long: string, short: string): boolean =>
  long.endsWith(short) && /[_.-]$/.test(long.slice(0, -short.length));

/** The released call that `call` is the second sighting of. A tool may reshape its arguments on the way. */
export function findReleased(state: State, call: Call): OpenCall | undefined {
  if (!state.hasReleased) return undefined;
  let first: OpenCall | undefined;
  for (const calls of state.open.values()) {
    for (const open of calls) {
      const { relay, session, id, tool } = open.call;
      if (relay !== "released" || session !== call.session) continue;
      const isNamedAlike = tool === call.tool || addsPrefix(tool, call.tool) || addsPrefix(call.tool, tool);
      if (id === call.id || (isNamedAlike && hasSameArguments(open, call))) return open;
      if (tool === call.tool) first ??= open;
    }
  }
  return first;
}

/** Whether `policy` has judged and counted `call` already, as `released`. */
export function isKnownTo(policy: Policy, { call: { tool } }: OpenCall, call: Call): boolean {
  return tool === call.tool || policy.treatsAlike?.(tool, call.tool) === true;
}

/** What a call does, apart from the names of its tool and of a shell's argument. */
function describeEffects({ args, label, reaches, audience, links, readers, awaitsReaders, secret }: Call): string {
  const given = label.shell ? [label.shell].flat().flatMap((name) => args[name] ?? []) : args;
  const { destinations, opens } = label;
  return canonicalJson({ given, destinations, opens, reaches, audience, links, readers, awaitsReaders, secret });
}

/** Whether the verdict on the released call covers all that its second sighting shows. */
export function isCoveredBy(released: OpenCall, call: Call): boolean {
  const first = released.call;
  const addsNothing =
    LEGS.every((leg) => first.legs[leg] || !call.legs[leg]) && (first.sendsElsewhere || !call.sendsElsewhere);
  if (first.tool === call.tool) return addsNothing && hasSameArguments(released, call);
  return addsNothing && !first.argsDropped && describeEffects(first) === describeEffects(call);
}
