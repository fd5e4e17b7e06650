import { ALLOW, VERDICTS, type Decision, type Objection, type Ruling } from "../decision.ts";
import { messageOf } from "../errors.ts";
import type { Call } from "../labels/call.ts";

export interface Raised {
  rule: string;
  objection: Objection;
}

/** A policy that throws denies. */
export function failure(rule: string, error: unknown): Raised {
  const cause = `The policy could not be applied: ${messageOf(error)}.`;
  return { rule, objection: { verdict: "deny", cause, advice: "Correct the call, or the policy file.", evidence: [] } };
}

function unlistedIn({ evidence }: Ruling, call: Call | undefined): string[] {
  const tools = evidence.filter((source) => source.unlisted).map((source) => source.tool);
  // The call's own assumed legs matter only to a policy that looks at legs or at what went before.
  if (call?.unlisted && evidence.length > 0) tools.push(call.tool);
  return tools.length > 1 ? [...new Set(tools)] : tools;
}

/** The strictest verdict wins, and the decision names every policy that gave it. */
export function combine(raised: readonly Raised[], call?: Call): Decision {
  let ruling: Ruling | undefined;
  for (const { rule, objection } of raised) {
    const { verdict, cause, advice, evidence } = objection;
    const reason = `${rule}: ${cause} ${advice}`;
    if (verdict === ruling?.verdict) {
      const known = ruling.evidence;
      ruling.rules.push(rule);
      ruling.reason += ` ${reason}`;
      ruling.evidence = [...known, ...evidence.filter((source) => !known.includes(source))];
    } else if (!ruling || VERDICTS.indexOf(verdict) > VERDICTS.indexOf(ruling.verdict)) {
      ruling = { verdict, rule, rules: [rule], reason, advice, evidence };
    }
  }
  if (!ruling) return ALLOW;
  const unlisted = unlistedIn(ruling, call);
  if (unlisted.length > 0) {
    const lines = unlisted.map((tool) => `\`${tool}: { legs: [...] }\``).join(" and ");
    ruling.unlisted = unlisted;
    ruling.advice = `An unlisted tool counts as untrusted, private and outbound. List it with the legs that it really has: add ${lines} under \`tools:\` in the policy file.`;
    ruling.reason += ` ${ruling.advice}`;
  }
  return ruling;
}
