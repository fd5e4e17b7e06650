import * as z from "zod/mini";
import { compileCase, type Case } from "../labels/labels.ts";
import type { ChannelAssessment } from "./assessment.ts";

/** What each kind of tool that a model's provider runs can do, unless the policy file labels it. */
const PROVIDER_TOOLS = {
  search: compileCase({ legs: ["untrusted", "outbound"] }),
  /** A search of the provider's own copy of the web. */
  index: compileCase({ legs: ["untrusted"] }),
  fetch: compileCase({ legs: ["untrusted", "outbound"] }),
  files: compileCase({ legs: ["private"], empty: false }),
  // The gateway cannot see whether a provider's sandbox has a network.
  code: compileCase({ legs: ["outbound"] }),
  "code with files": compileCase({ legs: ["private", "outbound"] }),
  "code with network": compileCase({ legs: ["untrusted", "private", "outbound"] }),
  mcp: undefined,
  url: compileCase({ legs: ["untrusted", "outbound"], destinations: ["url"] }),
  unknown: undefined,
} satisfies Record<string, Case | undefined>;

export type ProviderToolKind = keyof typeof PROVIDER_TOOLS;

/** What the model channel saw. A call that the agent is to run, with readable arguments, has no facts. */
export const modelFacts = z.enum([...(Object.keys(PROVIDER_TOOLS) as ProviderToolKind[]), "unreadable", "image"]);

const IMAGE = compileCase({ legs: ["outbound"], destinations: ["url"] });

const REFUSALS = {
  unreadable: {
    rule: "arguments",
    cause: "The arguments are not one JSON object, or give a key twice.",
    next: "Make the call again with valid arguments.",
    advice: "If the model ran out of tokens in the middle of the call, allow it more.",
  },
  image: {
    rule: "image",
    cause: "An image in the reply would load from an outside host, after untrusted text and private data were read.",
    next: "It was removed.",
    advice: "If the host is yours, add it to `trusted`.",
  },
};

/** The provider runs this kind of tool as often as the model likes, all within one request. */
export const runsRepeatedly = (facts: z.infer<typeof modelFacts> | undefined): boolean =>
  facts !== undefined && facts !== "url" && facts in PROVIDER_TOOLS;

export function assessModel(facts: z.infer<typeof modelFacts>): ChannelAssessment {
  if (facts !== "unreadable" && facts !== "image") return { fallback: PROVIDER_TOOLS[facts] };
  const { rule, ...words } = REFUSALS[facts];
  const refusal = { rule, objection: { verdict: "deny" as const, ...words, evidence: [] } };
  return facts === "image" ? { refusal, cases: [IMAGE] } : { refusal };
}
