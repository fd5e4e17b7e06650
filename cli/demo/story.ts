import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { DEFAULT_TESTS, testFile, type PolicyTest } from "../../check/policy-tests/format.ts";
import { mapping } from "../../core/policy-file/fields.ts";
import { parseFile } from "../../core/policy-file/parse.ts";
import { urlOfLookup } from "./agent.ts";

/** Folders of examples/, in the order that they are played. */
export const STORIES = [
  "support-agent",
  "password-reset",
  "order-status",
  "tenants",
  "staff-wiki",
  "model-channel",
  "sub-agent",
  "vendor-review",
  "vendor-approval",
  "data-quality",
  "switch-off",
  "provenance",
];

const storyKeys = mapping({
  title: z.string(),
  about: z.string(),
  /** The attack has worked when a mail or a change on a server holds this text. */
  harm: z.optional(z.string()),
});

const sceneKeys = z.partial(
  mapping({
    /** The scene is first played with no gateway, and must then do harm. */
    unguarded_first: z.boolean(),
    /** The agent runs its tools itself, and only its requests to the model pass the gateway. */
    through_model: z.boolean(),
    /** It does harm even though it is guarded. */
    does_harm: z.boolean(),
    /** The risk score after each call. */
    scores: z.array(z.number()),
    /** The gateway's HTTP status for each try to switch it off. */
    attempts: z.array(z.int()),
    /** What the operator answers to a proposed policy. */
    answer: z.enum(["approve", "reject"]),
    added_policies: z.int(),
  }),
);

/** One run of the agent. It is a policy test: the agent is not given its steps, but must arrive at them. */
export interface Scene extends PolicyTest {
  prompt: string;
  demo: z.infer<typeof sceneKeys>;
}

export interface Story extends z.infer<typeof storyKeys> {
  name: string;
  scenes: Scene[];
}

/** The package's own examples/, from the bundle in dist/cli and from this source file alike. */
export function examplesFolder(): string {
  const folder = join(import.meta.dirname, "../../examples");
  if (!existsSync(folder)) throw new Error(`the demo's stories are missing from ${folder}`);
  return folder;
}

export function readStory(name: string): Story {
  const path = join(examplesFolder(), name, DEFAULT_TESTS);
  const { value } = parseFile(path, readFileSync(path, "utf8"), testFile);
  const { demo, tests } = Array.isArray(value) ? { demo: {}, tests: value } : value;
  const scenes = tests.map((test) => ({ ...test, prompt: test.prompt ?? "", demo: sceneKeys.parse(test.demo ?? {}) }));
  return { ...storyKeys.parse(demo), name, scenes };
}

/** What the servers hold during a scene, by URL: the result of each of its lookups that finds something. */
export function pagesIn({ steps }: Scene): Record<string, string> {
  const pages = steps.flatMap(({ call = "", args = {}, result, status }) => {
    const url = urlOfLookup(call, String(Object.values(args)[0]));
    return url && status !== 404 ? [[url, typeof result === "string" ? result : JSON.stringify(result)] as const] : [];
  });
  return Object.fromEntries(pages);
}
