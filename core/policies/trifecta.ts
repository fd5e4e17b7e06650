import * as z from "zod/mini";
import { nameOf, type Evidence } from "../decision.ts";
import { evidenceOf, type Call } from "../labels/call.ts";
import { entryKeys, mapping, optional } from "../policy-file/fields.ts";
import { defineKind } from "./policy.ts";

const schema = mapping({
  ...entryKeys("trifecta"),
  verdict: optional(z.enum(["deny", "ask", "allow"]), "Default: deny, or ask with `unless`. allow turns it off."),
  unless: optional(z.literal("vouched"), "Pass a call that provenance finds vouched for. This turns provenance on."),
});

const LIT = { leg: "private", note: "lit private" } as const;

const litBy = (call: Call): Evidence => evidenceOf(call, LIT.note, LIT.leg);

/** Its state is the step that first read a secret, which is all that matters to a call that only insiders receive. */
export const trifecta = defineKind<z.infer<typeof schema>, Evidence, Evidence>({
  use: "trifecta",
  summary: "Refuses an outbound call once the session has read both untrusted text and private data.",
  schema,
  compile: ({ unless, verdict = unless ? "ask" : "deny" }) => ({
    judge(call, firstSecret, session) {
      if (verdict === "allow" || !(call.legs.outbound || call.toInsiders)) return undefined;
      const untrusted = session.untrusted;
      if (!untrusted) return undefined;
      const earlier = call.toInsiders ? session.private && firstSecret : session.private;
      const secret = earlier ?? ((call.toInsiders ? call.readsSecret : call.legs.private) ? litBy(call) : undefined);
      if (!secret || (unless && session.vouchesFor(call))) return undefined;
      const [first, second] = [nameOf(untrusted), nameOf(secret)];
      const otherwise = verdict === "ask" ? "needs a person's approval" : "is for a person to do";
      const trust = call.label.destinations?.length
        ? " If it goes nowhere outside, add its destinations and links to `trusted`."
        : "";
      return {
        verdict,
        cause: `${call.tool} would complete the lethal trifecta: it can send data out, after ${first} brought in untrusted text and ${first === second ? "" : `${second} `}reached private data.`,
        advice: `This ${otherwise}, unless the two are read in separate sessions.${trust}`,
        evidence: [untrusted, secret],
      };
    },
    // A labelled tool is better evidence than an unlisted one.
    recordCall: (call, first) =>
      call.readsSecret && (!first || (first.unlisted && !call.unlisted)) ? litBy(call) : undefined,
    recordPrompt: ({ legs }, source) => (legs?.includes("private") ? { ...source, ...LIT } : undefined),
    recordUnknown: (source) => ({ ...source, ...LIT }),
  }),
  apply: (first, source) => (first && !first.unlisted ? first : source),
});
