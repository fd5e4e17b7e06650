import { apply, decide, loadPolicyFile, newState, parseEvent, Session } from "../../core/index.ts";

export const load = (yaml) => loadPolicyFile("trifence.yaml", () => yaml);

/** A session to play events into. `call` gives the decision, and `run` also reports a result unless it is refused. */
export async function open(policy, opening = {}) {
  const file = typeof policy === "string" ? await load(policy) : policy;
  const state = newState();
  let calls = 0;
  const send = (event) => {
    const step = decide(file, state, parseEvent({ session: "s", ...event }));
    apply(state, step);
    return step.decision;
  };
  const call = (tool, args = {}, more = {}) => send({ type: "call", id: `c${++calls}`, tool, args, ...more });
  const result = (content, more = {}) => send({ type: "result", call: `c${calls}`, content, ...more });
  const run = (tool, args = {}, content: unknown = "data") => {
    const decision = call(tool, args);
    if (decision.verdict === "allow" || decision.verdict === "modify") result(content);
    return decision;
  };
  const prompt = (text, more = {}) => send({ type: "prompt", text, ...more });
  send({ type: "session", ...opening });
  return { file, state, view: new Session(file, state), send, call, result, run, prompt };
}
