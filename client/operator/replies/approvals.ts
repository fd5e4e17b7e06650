import type { Evidence, JsonObject, Outside, Severity } from "../../../core/index.ts";

/** `used`: the approved call was let through. `withdrawn`: the question no longer stands. */
export type ApprovalStatus = "pending" | "approved" | "rejected" | "expired" | "used" | "withdrawn";

export type ApprovalScope = "once" | "session";

/** The body of `POST /v1/approvals/:id`. */
export interface ApprovalAnswer {
  approve: boolean;
  scope?: ApprovalScope;
  /** The agent is given a rejection's note. */
  note?: string;
}

/** What became of a held call when it was sent again. */
export interface CallOutcome {
  /**
   * `released`: it was let through, and nothing more is known yet. `succeeded`, `failed`: as its server or harness said.
   * `denied`: another policy refused it. `passed`: no policy objected any longer, so it needed no approval.
   */
  kind: "released" | "succeeded" | "failed" | "denied" | "passed";
  time: string;
  call: string;
  /** The HTTP status that the agent got. */
  status?: number;
  /** Why it failed or was denied. */
  detail?: string;
}

/** What the reviewer made of a held call. `pending`: it is being asked. `error`: it gave no usable answer. */
export interface Review {
  verdict: "pending" | "pass" | "hold" | "error";
  reason?: string;
}

/** Where one request for approval stands. */
export interface ApprovalState {
  id: string;
  session: string;
  status: ApprovalStatus;
  created: string;
  expires: string;
  /** An operator's name, `operator` for `TRIFENCE_KEY`, or `reviewer`. */
  answered_by?: string;
  answered?: string;
  /** The scope that is in force. It is `once` if `session` was asked for but could not apply, or was taken back. */
  scope?: ApprovalScope;
  note?: string;
  /** `{approve: false}` would still withdraw something. */
  can_take_back: boolean;
  review?: Review;
  outcome?: CallOutcome;
  /** The rewording that withdrew it. */
  replaced_by?: string;
}

/** One value of a held call, and where it first came from. */
export interface ValueOrigin {
  argument: string;
  value: string;
  /** `none`: no text on record holds it. `unknown`: tracing takes a `provenance` policy, a reviewer or `keep_results`. */
  source: {
    kind: "prompt" | "policy" | "result" | "none" | "unknown";
    call?: string;
    tool?: string;
    field?: string;
    untrusted?: boolean;
  };
  /** The text around the value in that call's result. Needs `keep_results`, and is left out of lists. */
  passage?: string;
  /** The path of the first field that holds it. An outsider may have chosen its keys, so it comes only with `passage`. */
  passage_field?: string;
}

/** What the approver is shown. It never changes. */
export interface ApprovalQuestion {
  kind: "call" | "policy";
  channel?: string;
  tool: string;
  subject?: string;
  /** The method and URL of an HTTP call, or the URL of an MCP server. */
  target?: string;
  /** As they will be sent, with the policy's masks. */
  args: JsonObject;
  /** Credentials in `args` are hidden here and will go out whole. `GET /v1/approvals/:id/arguments` shows them. */
  hides_credentials: boolean;
  destinations: string[];
  outside: Outside[];
  /** It can be approved with `scope: "session"`. */
  allows_session_scope: boolean;
  severity: Severity;
  /** What the model was told. */
  reason: string;
  /** What to change if the call is good, and the lines of the policy file that would allow it for good. */
  advice?: string;
  allow?: string;
  evidence: Evidence[];
  values: ValueOrigin[];
}

export interface ShownApproval extends ApprovalState, ApprovalQuestion {
  /** The held call. A proposed policy has none. */
  call?: string;
  rule: string;
  rules: string[];
  /** For a proposed policy: what its kind does, and then what each of its settings means. */
  explanation?: string[];
}

/** `GET /v1/approvals`: pending ones, oldest first. With `?status=answered`: the latest answer first. */
export interface ApprovalsPage {
  approvals: ShownApproval[];
  next: number | null;
}

/** Oldest first. It stops at the page that reaches `limit`. */
export async function pendingApprovals(
  get: (route: string) => Promise<ApprovalsPage>,
  limit = Infinity,
): Promise<ApprovalsPage> {
  const approvals: ShownApproval[] = [];
  let next: number | null = 0;
  while (next !== null && approvals.length < limit) {
    const page: ApprovalsPage = await get(`/v1/approvals?cursor=${next}`);
    approvals.push(...page.approvals);
    next = page.next;
  }
  return { approvals, next };
}
