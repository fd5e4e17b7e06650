import { styleText } from "node:util";
import { nameOf } from "../../core/decision.ts";
import { listFields, type Field } from "../../client/operator/fields.ts";
import { describeHidden, HIDDEN, NOT_ASCII, printable, printableJson } from "../../core/escape.ts";
import type { ShownApproval } from "../../client/operator/replies.ts";
import {
  describeOrigin,
  describeReview,
  fromNow,
  HIDES_CREDENTIALS,
  describeOutcome,
  PROPOSAL,
  describeSubject,
} from "../../client/operator/wording.ts";
import { wantsColour } from "../terminal.ts";

const MAX_CELL_LENGTH = 48;
const MAX_LABEL_LENGTH = 16;
const FIRST_WIDE = "\u1100";

export function paint(style: "bold" | "dim" | "yellow" | "cyan", text: string): string {
  return wantsColour() ? styleText(style, text, { validateStream: false }) : text;
}

const shown = (text: string, suspect = HIDDEN): string => printable(text.replaceAll(suspect, describeHidden), Infinity);
const name = (text: string): string => shown(text, NOT_ASCII);
const cell = (text: string): string => printable(name(text), MAX_CELL_LENGTH);

/** The terminal must not wrap a line itself: the rest would start at the margin, where it could pass for ours. */
function* wrapped(line: string, indent: number): Generator<string> {
  const room = process.stdout.isTTY ? Math.max((process.stdout.columns || 80) - indent, 10) : Infinity;
  let [start, end, width, afterSpace, widthAtSpace] = [0, 0, 0, 0, 0];
  for (const character of line) {
    const own = character < FIRST_WIDE ? 1 : 2;
    while (width + own > room) {
      const [cut, taken] = afterSpace > start ? [afterSpace, widthAtSpace] : [end, width];
      yield line.slice(start, cut);
      [start, width] = [cut, width - taken];
    }
    end += character.length;
    width += own;
    if (character === " ") [afterSpace, widthAtSpace] = [end, width];
  }
  yield line.slice(start);
}

function* indented(text: string, style?: "bold" | "yellow" | "cyan"): Generator<string> {
  for (const line of wrapped(text, 2)) yield `  ${style ? paint(style, line) : line}\n`;
}

/** Text stands after a bar, and JSON after an equals sign. */
function* fieldLines(fields: Field[]): Generator<string> {
  const paths = fields.map(({ path }) => name(path));
  const width = Math.max(0, ...paths.map(({ length }) => (length > MAX_LABEL_LENGTH ? 0 : length)));
  for (const [nth, { value, isText }] of fields.entries()) {
    let label = paths[nth] ?? "";
    if (label.length > width) {
      yield* indented(label);
      label = "";
    }
    for (const line of value.split(/\r?\n/)) {
      for (const part of wrapped(shown(line.replaceAll("\t", "⇥")), width + 5)) {
        yield `  ${label.padEnd(width)} ${paint("dim", isText ? "│" : "=")} ${part}\n`;
        label = "";
      }
    }
  }
}

const heading = (title: string): string => `\n${paint("bold", title)}\n`;

/** One short line, for where the top of a long call has scrolled away. */
export function formatHeadline(approval: ShownApproval): string {
  // An outside destination comes first, since trusted ones could otherwise push it out of sight.
  const outside = approval.outside.map(({ destination }) => destination);
  const [first, ...others] = new Set([...outside, ...approval.destinations]);
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return cell(describeSubject(approval)) + (first === undefined ? "" : ` to ${cell(first)}${more}`);
}

export const formatOutcome = (approval: ShownApproval): string => shown(describeOutcome(approval));

function* whereItGoes({ target, outside, destinations }: ShownApproval): Generator<string> {
  yield heading("Where it goes");
  for (const { destination, argument, link, resembles } of outside) {
    yield* indented(name(`OUTSIDE  ${destination}  (${link ? "a link in " : ""}${argument})`), "yellow");
    if (resembles) yield* indented(name(`         It looks like ${resembles}, and is not.`), "yellow");
  }
  const others = destinations.filter((one) => !outside.some(({ destination }) => destination === one));
  for (const destination of target ? [target, ...others] : others) yield* indented(name(destination), "cyan");
  if (!target && outside.length + others.length === 0)
    yield* indented("The policy file names no destination for this tool.");
}

function* whatLedHere({ severity, evidence, values, reason, review, advice, allow }: ShownApproval): Generator<string> {
  yield heading(`What led here (${severity} severity)`);
  for (const step of evidence) yield* indented(name(`${nameOf(step)} ${step.note}`));
  for (const origin of values.filter(({ source }) => source.kind !== "unknown")) {
    yield* indented(name(`${origin.value} ${describeOrigin(origin)}`));
    if (origin.passage) yield* fieldLines([{ path: "", value: origin.passage, isText: true }]);
  }
  if (evidence.length + values.length > 0) yield "\n";
  for (const line of reason.split("\n")) yield* indented(shown(line));
  if (review) yield* indented(shown(describeReview(review)), "yellow");
  if (!advice) return;
  yield heading("To allow it for good");
  yield* indented(shown(advice));
  for (const line of allow?.split("\n") ?? []) yield* indented(shown(line), "cyan");
}

export function* wholeApproval(approval: ShownApproval): Generator<string> {
  const { id, kind, status, session, channel, created, expires, args } = approval;
  yield heading(`${id}  ${cell(describeSubject(approval))}`);
  yield* indented(`Session ${session}`);
  const expiry = status === "pending" ? `Expires ${fromNow(expires)}.` : formatOutcome(approval);
  yield* indented(`Asked ${fromNow(created)}${channel ? `, on the ${channel} channel` : ""}. ${expiry}`);
  if (approval.note) yield* indented(shown(`Note: ${approval.note}`));
  if (kind === "policy") {
    yield heading("The agent proposes this policy");
    yield* fieldLines(listFields(args));
    yield "\n";
    for (const line of approval.explanation ?? []) yield* indented(shown(line));
    yield* indented(PROPOSAL);
    return;
  }
  yield* whereItGoes(approval);
  yield heading("The whole call");
  yield* indented(name(approval.tool), "bold");
  yield* fieldLines(listFields(args));
  if (approval.hides_credentials)
    yield* indented(`${HIDES_CREDENTIALS} To see it: trifence approvals show ${id} --reveal`, "yellow");
  yield* whatLedHere(approval);
}

export function* table(approvals: ShownApproval[], list: "pending" | "answered"): Generator<string> {
  const isPending = list === "pending";
  if (approvals.length === 0) return yield isPending ? "Nothing is waiting.\n" : "Nothing has been answered.\n";
  const describe = ({ expires, status, outcome, answered_by = "operator" }: ShownApproval): string =>
    isPending ? fromNow(expires) : cell(`${outcome?.kind ?? status} (${answered_by})`);
  const rows = [
    ["ID", "ASKED BY", isPending ? "EXPIRES" : "STATUS", "CALL"],
    ...approvals.map((one) => [one.id, cell(one.rules.join(", ")), describe(one), formatHeadline(one)]),
  ];
  const widths = [0, 1, 2].map((column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  for (const [nth, row] of rows.entries()) {
    const line = row.map((text, column) => text.padEnd(widths[column] ?? 0)).join("  ");
    yield `${nth === 0 ? paint("dim", line) : line}\n`;
  }
}

export function asJson(value: unknown): string {
  return `${printableJson(value)}\n`;
}
