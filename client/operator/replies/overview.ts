import type { Severity } from "../../../core/index.ts";

export interface RecentRefusal {
  time: string;
  session: string;
  call?: string;
  tool: string;
  subject?: string;
  rule: string;
  verdict: "ask" | "deny";
  severity: Severity;
  /** Its outside destinations, with each URL cut to its origin. */
  destinations: string[];
  /** It was only observed, so the call ran. */
  observed: boolean;
  approval?: string;
  approved: boolean;
}

/** Each refusal counts under one of the four. */
export interface RefusalCounts {
  denied: number;
  held: number;
  approved: number;
  observed: number;
}

/** `GET /v1/overview?hours=24`. Each list of groups has the most refused first. */
export interface Overview {
  since: string;
  total: RefusalCounts;
  by_rule: (RefusalCounts & { name: string })[];
  by_tool: (RefusalCounts & { name: string })[];
  by_destination: (RefusalCounts & { name: string })[];
  /** Newest first. */
  recent: RecentRefusal[];
}
