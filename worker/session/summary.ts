import type { Evidence, JsonObject } from "../../core/index.ts";

/** What the operator is shown of a session. */
export interface Summary {
  id: string;
  status: "active" | "expired" | "revoked";
  opened: string;
  ends: string;
  intent: string | null;
  vars: JsonObject;
  legs: { untrusted: Evidence | null; private: Evidence | null };
  scores: Record<string, number>;
  added_policies: readonly JsonObject[];
  events: number;
  pending: number;
}
