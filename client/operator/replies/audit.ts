import type { ApprovalAnswer } from "./approvals.ts";

/** Something that an operator or the reviewer did, or a policy that came into force. It holds no call's content. */
export type AuditAction =
  | ({ type: "answer"; session: string; approval: string; tool: string; rules: string[] } & ApprovalAnswer & {
        /** It withdrew an earlier approval. */
        took_back?: boolean;
      })
  | { type: "revoke"; session: string }
  | { type: "export"; session: string; events: number }
  | { type: "reveal"; session: string; approval: string }
  | { type: "policy"; digest: string; files: string[]; mode: "observe" | "enforce" };

/** `by` is null for a policy, since the gateway cannot know who deployed it. */
export type AuditEntry = AuditAction & { position: number; time: string; by: string | null };

/** `GET /v1/audit`, newest first. */
export interface AuditPage {
  entries: AuditEntry[];
  next: number | null;
}
