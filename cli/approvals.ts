import { parseArgs } from "node:util";
import { printableName } from "../core/escape.ts";
import { InputError } from "../core/errors.ts";
import { CONNECTION_HELP, Operator } from "./approvals/operator.ts";
import { asJson, formatHeadline, formatOutcome, table, wholeApproval } from "./approvals/render.ts";
import { review } from "./approvals/review.ts";
import { print } from "./print.ts";

const HELP = `Usage: trifence approvals [list | show ID | approve ID | reject ID] [options]

Lists and answers the calls that wait for a person. With no action, in a terminal, it shows
each one and asks, then waits for more. Elsewhere it lists them.

  list         The pending approvals, oldest first.
  show ID      The whole call, where it goes and what led to it.
  approve ID   Lets that call through, once, or adds the proposed policy.
  reject ID    Refuses it. This also takes back an approval that has not been used.

  --session    With approve: also lets through that session's later calls of the tool to the
               same outside destinations, and a coding agent's reads of those hosts' other pages.
  --note TEXT  With approve or reject. The agent is given a rejection's note.
  --answered   With list: the latest answers instead, and what became of each call.
  --reveal     With show: does not hide credentials. The audit log records it.
  --json       Prints JSON.
${CONNECTION_HELP}`;

const ACTIONS_ON_ONE = ["show", "approve", "reject"];

const ACTIONS_BY_OPTION = { session: ["approve"], note: ["approve", "reject"], answered: ["list"], reveal: ["show"] };

function checkUsage([action = "list", id, ...extra]: string[], options: object): void {
  const misplaced = Object.entries(ACTIONS_BY_OPTION).find(
    ([name, actions]) => name in options && !actions.includes(action),
  );
  if (misplaced) throw new InputError(`--${misplaced[0]} goes with "${misplaced[1].join('" or "')}".`);
  if (action === "list") {
    if (id !== undefined) throw new InputError('"list" takes no id. To see one approval, use "show".');
  } else if (!ACTIONS_ON_ONE.includes(action)) {
    throw new InputError(`there is no action "${printableName(action)}". Use list, show, approve or reject.`);
  } else if (id === undefined || extra.length > 0 || !/^ap_\w+$/.test(id)) {
    throw new InputError(`"${action}" takes one id, which starts with ap_. "trifence approvals list" gives them.`);
  }
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      session: { type: "boolean" },
      note: { type: "string" },
      answered: { type: "boolean" },
      reveal: { type: "boolean" },
      json: { type: "boolean" },
      data: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  checkUsage(positionals, values);
  const [action, id] = positionals;
  const operator = new Operator(values.data);

  if (id === undefined) {
    const approvals = await (values.answered ? operator.answered() : operator.pending());
    if (operator.isObserving) console.error("OBSERVE MODE: this gateway refuses nothing, and holds no call.");
    if (!action && !values.json && !values.answered && process.stdin.isTTY && process.stdout.isTTY)
      await review(operator);
    else
      await print(values.json ? [asJson({ approvals })] : table(approvals, values.answered ? "answered" : "pending"));
    return 0;
  }
  const found = await (values.reveal ? operator.reveal(id) : operator.find(id));
  const answer = {
    approve: action === "approve",
    scope: values.session ? "session" : undefined,
    note: values.note,
  } as const;
  const approval = action === "show" ? found : await operator.answer(found, answer);
  if (values.session && approval.scope !== "session") {
    console.error("It is approved only once: it has no complete list of outside destinations, or a secret was read.");
  }
  if (values.json) await print([asJson(approval)]);
  else
    await print(
      action === "show" ? wholeApproval(approval) : [`${formatHeadline(approval)}: ${formatOutcome(approval)}\n`],
    );
  return 0;
}
