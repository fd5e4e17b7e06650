import * as z from "zod/mini";
import { nameOf, type Evidence } from "../decision.ts";
import { citeCall, type Call } from "../labels/call.ts";
import { entryKeys, mapping, optional } from "../policy-file/fields.ts";
import { addPrompt, createPrompt, isTypedWebRead, type Prompt } from "../provenance/index.ts";
import { includes, isNobody } from "../readers/readers.ts";
import type { Restriction } from "../readers/restrictions.ts";
import { defineKind, type SessionView } from "./policy.ts";

const schema = mapping({
  ...entryKeys("trifecta"),
  verdict: optional(
    z.enum(["deny", "ask", "allow"]),
    "Default: deny. With `unless`, ask. With a coding agent's preset, ask unless a secret was read. allow turns it off.",
  ),
  unless: optional(z.literal("vouched"), "Pass a call that provenance finds vouched for. This turns provenance on."),
});

/** Each typed fetch or search is still a choice among the user's words, and enough of them could spell something. */
const MAX_TYPED_READS_PER_PROMPT = 16;

/** What the user typed, and how many calls have passed since the last prompt because they sent only that. */
interface Typed {
  prompts: Prompt[];
  reads: number;
}

function sendsOnlyTypedText(call: Call, typed: Typed | undefined): boolean {
  return typed !== undefined && typed.reads < MAX_TYPED_READS_PER_PROMPT && isTypedWebRead(call, typed.prompts);
}

/** The private data that this call could take to someone who may not read it. */
function findBreaches(call: Call, session: SessionView): Restriction[] {
  const restrictions = session.restrictionsWith(call);
  if (restrictions.length === 0) return [];
  const { untrusted, complete } = session.reachOf(call);
  return restrictions.filter(
    ({ readers }) => !complete || untrusted.some(({ recipient }) => !includes(readers, recipient)),
  );
}

function describeLeak(call: Call, untrusted: Evidence, source: Evidence, what: string): string {
  const [first, second] = [nameOf(untrusted), nameOf(source)];
  const reader = source.call === call.id ? "it reads" : `${first === second ? "" : `${second} `}read`;
  const name = call.subject === undefined ? call.tool : `${call.tool} (${call.subject})`;
  if (untrusted.call === call.id && source.call !== call.id) {
    return `${name} would complete the lethal trifecta: it can bring in untrusted text and send data out, after ${second} read ${what}.`;
  }
  return `${name} would complete the lethal trifecta: it can send data out, after ${first} brought in untrusted text and ${reader} ${what}.`;
}

function advise({ label, audience, reaches }: Call, { readers, source }: Restriction, isSecret: boolean): string {
  if (isSecret)
    return "A secret may go only to a `trusted` destination. Read it in a session of its own, or keep it from the agent.";
  if (!label.destinations?.length && !audience && !reaches) {
    return "Nothing says where this call goes. If nobody outside can read what it sends, remove `outbound` from its label. Otherwise give it `destinations` or an `audience`.";
  }
  const canNameReaders = isNobody(readers) && !source.kind;
  const otherwise = canNameReaders ? `, or say who may read the results of ${source.tool} with \`readers\`` : "";
  return `If these destinations may see any private data, add them to \`trusted\`${otherwise}.`;
}

export const trifecta = defineKind<z.infer<typeof schema>, Typed, { prompt?: Prompt }>({
  use: "trifecta",
  summary: "After untrusted text, refuses a call that could take private data to someone who may not read it.",
  schema,
  compile({ unless, verdict: written }, { asksFirst }) {
    const verdict = written ?? (unless || asksFirst ? "ask" : "deny");
    const verdictOnSecret = written ?? (unless ? "ask" : "deny");
    return {
      judge(call, typed, session) {
        if (verdict === "allow" || !(call.legs.outbound || call.audience)) return undefined;
        const { untrusted } = session;
        const breaches = untrusted ? findBreaches(call, session) : [];
        const breach = breaches.find(({ source }) => !source.unlisted) ?? breaches[0];
        if (!untrusted || !breach || sendsOnlyTypedText(call, typed)) return undefined;
        const pastReaders = breaches.some(({ declared }) => declared);
        if (unless && !pastReaders && session.vouchesFor(call)) return undefined;

        const secret = session.secret ?? (call.secret ? citeCall(call, "read a secret", "private") : undefined);
        const what = isNobody(breach.readers) ? "private data" : "private data that is not for this recipient";
        return {
          verdict: secret && verdictOnSecret === "deny" ? "deny" : verdict,
          cause: describeLeak(call, untrusted, secret ?? breach.source, secret ? "a secret" : what),
          advice: advise(call, breach, secret !== undefined),
          evidence: [untrusted, secret ?? breach.source],
          onlyDestinations: true,
          pastReaders,
        };
      },
      treatsAlike: () => true,
      recordPrompt({ text = "", legs }, _source, isUsers) {
        const prompt = isUsers && !legs?.includes("private") ? createPrompt(text) : undefined;
        return prompt && { prompt };
      },
      recordCall(call, typed, session) {
        const isAtRisk = call.legs.outbound && session.untrusted && session.private;
        return isAtRisk && sendsOnlyTypedText(call, typed) && findBreaches(call, session).length > 0 ? {} : undefined;
      },
      describe(_tool, { destinations, typed, shell }) {
        if (verdict === "allow") return undefined;
        // A target or an audience may be read by outsiders, so neither can be vouched for here.
        const canBeVouchedFor = unless && (destinations ?? typed ?? shell);
        return { verdict, always: true, when: canBeVouchedFor ? "unless vouched for" : undefined };
      },
    };
  },
  apply(typed = { prompts: [], reads: 0 }, { prompt }) {
    if (prompt) addPrompt(typed.prompts, prompt);
    typed.reads = prompt ? 0 : typed.reads + 1;
    return typed;
  },
});
