import * as z from "zod/mini";
import { nameOf } from "../decision.ts";
import { evidenceOf } from "../labels/call.ts";
import { entryKeys, mapping, optional } from "../policy-file/fields.ts";
import { defineKind } from "./policy.ts";

export const trifecta = defineKind({
  use: "trifecta",
  summary: "Refuses an outbound call once the session has read both untrusted text and private data.",
  schema: mapping({
    ...entryKeys("trifecta"),
    verdict: optional(z.enum(["deny", "ask", "allow"]), "Default: deny. allow turns it off."),
    unless: optional(z.literal("vouched"), "Pass a call that provenance finds vouched for. This turns provenance on."),
  }),
  compile: ({ verdict = "deny", unless }) => ({
    judge(call, _state, session) {
      if (verdict === "allow" || !call.legs.outbound) return undefined;
      const untrusted = session.untrusted;
      if (!untrusted) return undefined;
      const secret = session.private ?? (call.legs.private ? evidenceOf(call, "lit private", "private") : undefined);
      if (!secret || (unless && session.vouchesFor(call))) return undefined;
      return {
        verdict,
        cause: `${call.tool} would complete the lethal trifecta: it can send data out, after ${nameOf(untrusted)} brought in untrusted text and ${nameOf(secret)} reached private data.`,
        advice: call.label.destinations
          ? "If it goes nowhere outside, add its destinations and links to `trusted`. Otherwise have a person send it, or read the two in separate sessions."
          : "Have a person do it, or read the untrusted text and the private data in separate sessions.",
        evidence: [untrusted, secret],
      };
    },
  }),
});
