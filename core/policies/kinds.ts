import * as z from "zod/mini";
import { intent } from "./intent.ts";
import { limit } from "./limit.ts";
import type { PolicyKind } from "./policy.ts";
import { provenance } from "./provenance.ts";
import { redact } from "./redact.ts";
import { risk } from "./risk.ts";
import { rule } from "./rule.ts";
import { trifecta } from "./trifecta.ts";

/** When several give the strictest verdict, a decision names them in this order. */
export const POLICY_KINDS = [intent, trifecta, provenance, risk, rule, limit, redact] as readonly PolicyKind[];

/** One entry of `policies`. The rest of its keys belong to its kind. */
export interface PolicyEntry {
  use: string;
  name?: string;
  [key: string]: unknown;
}

export const policyEntry = z.discriminatedUnion(
  "use",
  POLICY_KINDS.map((kind) => kind.schema) as unknown as [z.ZodMiniObject],
) as unknown as z.ZodMiniType<PolicyEntry>;

export const KINDS_BY_USE = new Map(POLICY_KINDS.map((kind) => [kind.use, kind]));
