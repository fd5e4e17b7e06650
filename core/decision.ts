import type { Place } from "./events.ts";
import type { JsonObject } from "./json.ts";
import type { Leg } from "./legs.ts";

/** From loosest to strictest. */
export const VERDICTS = ["allow", "modify", "ask", "deny"] as const;

export type Verdict = (typeof VERDICTS)[number];

/** An earlier step that led to a decision. It holds names only, never arguments or content. */
export interface Evidence extends Place {
  call: string;
  tool: string;
  /** The leg that it lit, if that is why it is here. */
  leg?: Leg;
  /** What it did, as words that follow its name: "lit untrusted", "scored 30". */
  note: string;
  /** The policy file does not list this tool, so its legs are assumed. */
  unlisted?: boolean;
  /** Set when the step was not a call. */
  kind?: "prompt" | "sub-agent" | "unknown";
}

/** What one policy has against a call or a result. */
export interface Objection {
  verdict: Exclude<Verdict, "allow">;
  /** What happened, in a sentence or two. */
  cause: string;
  /** What the person can do next. */
  advice: string;
  evidence: Evidence[];
  /** The masked arguments of a call. */
  args?: JsonObject;
  /** The masked content of a result. */
  content?: unknown;
}

/** Any decision but `allow`. Where several policies share the strictest verdict, `rule` is the first of `rules`. */
export interface Ruling extends Omit<Objection, "cause"> {
  rule: string;
  rules: string[];
  /** The policy's name, the cause and the advice, for each of `rules`. */
  reason: string;
  /** The tools behind this decision that the policy file does not list, the judged one included. */
  unlisted?: string[];
}

export type Decision = { verdict: "allow" } | Ruling;

export const ALLOW: Decision = Object.freeze({ verdict: "allow" });

export function isRefused(decision: Decision): decision is Ruling & { verdict: "ask" | "deny" } {
  return decision.verdict === "ask" || decision.verdict === "deny";
}

/** How a reason names an earlier step. */
export function nameOf({ kind, tool, call }: Evidence): string {
  if (kind === "prompt") return tool === "prompt" ? "the prompt" : tool;
  if (kind === "sub-agent") return "the sub-agent's instructions";
  if (kind === "unknown") return `the result of an unknown call (${call})`;
  return `${tool} (call ${call})`;
}
