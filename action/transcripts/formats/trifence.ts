import { InputError, loadConditions, parseEvent, type Event } from "../../../core/index.ts";
import type { SessionTree } from "../../session-tree.ts";
import type { Format } from "../format.ts";

const TYPES = new Set<unknown>(["session", "prompt", "call", "result", "approval", "policy"]);

async function addPolicy(tree: SessionTree, event: Event): Promise<void> {
  await loadConditions();
  try {
    tree.play(event);
  } catch {
    // The engine's own message may quote the policy.
    throw new InputError("the policy that this event adds is not valid, or is one too many");
  }
}

/** The engine's own events, as the gateway exports them. */
export const trifence: Format = {
  recognises: (record) =>
    (TYPES.has(record.type) && "session" in record) || (record.type === "call" && "tool" in record),

  reader(transcript) {
    const { file, replay } = transcript;
    const trees = new Map<string, SessionTree>();
    let latest: { session: string; tree: SessionTree } | undefined;

    function open(event: Event): SessionTree {
      const { session, line } = event;
      const tree = replay.open(event.type === "session" ? event : { type: "session", session, file, line });
      trees.set(session, tree);
      if (event.type === "session" && event.parent !== undefined) trees.set(event.parent, tree);
      return tree;
    }

    return {
      read(record) {
        const event = parseEvent(record);
        event.file = file;
        event.line = transcript.lineOf(record);
        const { session } = event;
        if (event.type === "session") {
          const own = trees.get(session);
          const parents = event.parent === undefined ? own : trees.get(event.parent);
          if (own && own !== parents) throw new InputError("a sub-agent must name its parent before its other events");
          if (!parents) return void open(event);
          trees.set(session, parents);
        }
        if (latest?.session !== session) latest = { session, tree: trees.get(session) ?? open(event) };
        return event.type === "policy" ? addPolicy(latest.tree, event) : latest.tree.play(event);
      },
    };
  },
};
