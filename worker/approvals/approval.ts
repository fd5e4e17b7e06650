import type { Evidence, JsonObject } from "../../core/index.ts";

/** `used`: the approved call went out. `withdrawn`: the question no longer stands. */
export type ApprovalStatus = "pending" | "approved" | "rejected" | "expired" | "used" | "withdrawn";

/** What the person is shown. It never changes. */
export interface Question {
  kind: "call" | "policy";
  channel?: string;
  tool: string;
  args: JsonObject;
  /** `args` differ from what will be sent: credentials in them are hidden here, and will go out whole. */
  hides_credentials: boolean;
  destinations: string[];
  reason: string;
  evidence: Evidence[];
  envelope?: string;
}

/** Where one request for approval stands. */
export interface Approval {
  id: string;
  session: string;
  /** The digest of what is asked for. */
  request: string;
  rules: string[];
  /** The held call, and the retries that joined it. */
  calls: string[];
  status: ApprovalStatus;
  created: number;
  expires: number;
  /** How many characters the question takes. */
  size: number;
}

const ADVICE: Record<ApprovalStatus, string> = {
  pending: "is waiting for a person, and nothing has been done. Send the same request again once it is approved",
  approved: "was approved",
  rejected: "was rejected by a person. Do not try it again",
  expired: "expired: it was not answered, or not used, in time. Nobody rejected it. Send the request again to ask anew",
  used: "has already been used",
  withdrawn: "was withdrawn",
};

/** What a refusal says of its approval. */
export interface Standing {
  approval: string;
  approval_status: ApprovalStatus;
}

export function sentenceOn({ approval, approval_status }: Standing): string {
  return `Approval ${approval} ${ADVICE[approval_status]}.`;
}
