import type { ApprovalState, CallOutcome, Review, ShownApproval, ValueOrigin } from "./replies.ts";

export const HIDES_CREDENTIALS =
  "This call holds a credential. It is shown as [redacted:…], and will be sent as the agent wrote it.";

export const PROPOSAL = "It will apply to this session and its sub-agents, and can only tighten the guard.";

export const SESSION_SCOPE =
  "Later calls of this tool to the same outside destinations pass too, until the session reads a secret. A coding agent may also read those hosts' other pages.";

const CALL_OUTCOMES: Record<CallOutcome["kind"], string> = {
  released: "The call was let through, and its result has not been reported.",
  succeeded: "The call has gone out.",
  failed: "The call was let through, but it failed.",
  denied: "When it was sent again, another policy denied it, so it has not gone out.",
  passed: "It was sent again and passed by itself, since no policy objected any longer.",
};

function describeStatus({ status, scope, answered_by, replaced_by, outcome }: ApprovalState): string {
  const by = answered_by === undefined || answered_by === "operator" ? "" : ` by ${answered_by}`;
  const approved = `Approved${by}${scope === "session" ? ", for the session" : ""}.`;
  switch (status) {
    case "pending":
      return "Waiting for an answer.";
    case "approved":
      return outcome
        ? approved
        : `${approved} ${scope === "session" ? SESSION_SCOPE : "The agent may send this call, once."}`;
    case "used":
      return outcome ? approved : `${approved} The call was let through.`;
    case "rejected":
      return `Rejected${by}. The agent is told not to try again.`;
    case "expired":
      return "Expired. It was not answered or used in time, or its session ended.";
    case "withdrawn":
      if (replaced_by) return `Withdrawn. The agent reworded the call, and ${replaced_by} asks about that.`;
      return outcome ? "Withdrawn." : "Withdrawn. The question no longer stands.";
  }
}

/** Where an approval stands, and what became of its call. It can quote a server, so show it as text. */
export function describeOutcome(approval: ApprovalState & Partial<Pick<ShownApproval, "kind">>): string {
  const { kind, status, outcome } = approval;
  if (kind === "policy" && (status === "approved" || status === "used")) return "Approved. The policy is in force.";
  if (!outcome) return describeStatus(approval);
  const cause =
    outcome.detail ?? (outcome.kind === "failed" && outcome.status ? `Its status was ${outcome.status}.` : "");
  return [describeStatus(approval), CALL_OUTCOMES[outcome.kind], cause].join(" ").trimEnd();
}

/** It quotes a model, so show it as text. */
export function describeReview({ verdict, reason = "" }: Review): string {
  if (verdict === "pending") return "The reviewer is looking at it.";
  return verdict === "error" ? reason : `The reviewer ${verdict === "pass" ? "passed" : "held"} it: ${reason}`;
}

/** Words that follow a value, such as "came from read_mail (call c2), which an outsider can write". */
export function describeOrigin({ source, passage_field }: ValueOrigin): string {
  const { kind, tool, call, field = passage_field, untrusted } = source;
  if (kind === "prompt") return "came from the user's prompt";
  if (kind === "policy") return "is trusted by the policy";
  if (kind === "none") return "is in no text on record";
  if (kind === "unknown") return "was not traced, since there is no provenance policy";
  return `came from ${field ? `${field} in ` : ""}${tool} (call ${call})${untrusted ? ", which an outsider may have written" : ""}`;
}

export function describeSubject({ kind, tool, args }: ShownApproval): string {
  return kind === "policy" ? `New ${String(args.use)} policy` : tool;
}

const UNITS = [
  ["d", 86_400, 2],
  ["h", 3600, 2],
  ["min", 60, 1],
] as const;

/** Such as "in 23 h" or "5 min ago". */
export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const span = Math.abs(seconds);
  const [unit, length] = UNITS.find(([, length, least]) => span >= length * least) ?? ["s", 1];
  const amount = `${Math.round(span / length)} ${unit}`;
  return seconds > 0 ? `in ${amount}` : span < 60 ? "just now" : `${amount} ago`;
}
