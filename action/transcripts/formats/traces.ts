import type { Agent } from "../agent.ts";
import type { Format } from "../format.ts";
import { parseSpan, spansIn } from "../spans/span.ts";
import { Trace, type Moment, type TimedCall } from "../spans/trace.ts";
import type { Transcript } from "../transcript.ts";
import { idOf, looksLikeCall } from "../values.ts";

/** Two layers of instrumentation may each record one call, one span inside the other. */
function isInnerCopy(run: TimedCall): boolean {
  const owner = run.trace.ownerOf(run.span);
  if (!owner || owner.tool !== run.tool) return false;
  return run.id != null ? run.id === owner.id : JSON.stringify(run.args) === JSON.stringify(owner.args);
}

/** The calls that have a span, and those that only a model's messages show. */
function callsOf(traces: readonly Trace[]): TimedCall[] {
  const calls = traces.flatMap(({ runs }) => [...runs.values()]).filter((run) => !isInnerCopy(run));
  const mentions = traces.flatMap((trace) => [...trace.mentions.values()]).sort((a, b) => a.start - b.start);
  const mentioned = new Map(mentions.toReversed().map((mention) => [idOf(mention.id), mention]));
  mentioned.delete(undefined);
  const seen = new Set<string | undefined>();
  /** For each tool, how many spans have no id by which to find their echo. */
  const spare = new Map<unknown, number>();
  for (const run of calls) {
    const echo = mentioned.get(idOf(run.id));
    if (!echo) spare.set(run.tool, (spare.get(run.tool) ?? 0) + 1);
    else {
      seen.add(idOf(run.id));
      run.args ??= echo.args;
      run.content ??= run.trace.results.get(idOf(run.id));
    }
  }
  for (const mention of mentions) {
    const id = idOf(mention.id);
    if (id !== undefined && seen.has(id)) continue;
    seen.add(id);
    const left = spare.get(mention.tool) ?? 0;
    if (left > 0) spare.set(mention.tool, left - 1);
    else calls.push({ ...mention, content: mention.trace.results.get(id) });
  }
  return calls;
}

function play(id: string, traces: readonly Trace[], transcript: Transcript): void {
  const steps: { time: number; moment: Moment; play(agent: Agent): void }[] = [];
  for (const { opening } of traces) {
    if (!opening) continue;
    for (const text of opening.prompts) {
      steps.push({ time: opening.start, moment: opening, play: (agent) => agent.prompt(opening.place, text) });
    }
  }
  for (const call of callsOf(traces).sort((a, b) => a.start - b.start || b.end - a.end)) {
    const { place, tool, content, failed } = call;
    const callId = call.id ?? (failed === undefined ? undefined : call.span);
    steps.push({ time: call.start, moment: call, play: (agent) => agent.call(place, callId, tool, call.args) });
    if (typeof tool !== "string" || (failed === undefined && content === undefined)) continue;
    steps.push({ time: call.end, moment: call, play: (agent) => agent.result(place, callId, content, failed, tool) });
  }
  const [first] = steps.sort((a, b) => a.time - b.time);
  if (!first) return;
  const main = transcript.open(first.moment.place, { id });
  const subAgents = new Map<TimedCall, Agent>();
  for (const step of steps) {
    const { trace, span, place } = step.moment;
    const owner = trace.ownerOf(span);
    if (owner && !subAgents.has(owner)) subAgents.set(owner, main.subAgent(place, owner.span ?? "sub-agent"));
    step.play((owner && subAgents.get(owner)) ?? main);
  }
}

/** Spans in any of the conventions under `spans/`. Traces are one session if they share a conversation id. */
export const traces: Format = {
  recognises: (record) => spansIn(record).length > 0,
  joinsLists: true,

  reader(transcript) {
    const byId = new Map<string, Trace>();
    return {
      read(record) {
        const nodes = spansIn(record);
        if (nodes.length === 0 && looksLikeCall(record)) transcript.unreadable(record);
        for (const span of nodes.map(parseSpan)) {
          const trace = byId.get(span.trace) ?? new Trace(span.trace);
          byId.set(span.trace, trace);
          trace.add(span, transcript);
        }
      },
      end() {
        const sessions = new Map<string, Trace[]>();
        for (const trace of byId.values()) {
          const id = trace.conversation ?? trace.id;
          sessions
            .set(id, sessions.get(id) ?? [])
            .get(id)
            ?.push(trace);
        }
        for (const [id, members] of sessions) play(id, members, transcript);
      },
    };
  },
};
