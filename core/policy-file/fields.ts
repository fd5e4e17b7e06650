import { closest, distance } from "fastest-levenshtein";
import * as z from "zod/mini";

/** Says what to write in place of `given`. */
export function suggest(given: string, valid: readonly string[]): string {
  const typed = given.toLowerCase();
  const nearest = valid.find((choice) => choice.startsWith(typed)) ?? closest(typed, valid);
  const isClose = nearest.startsWith(typed) || distance(typed, nearest) <= Math.max(typed.length, nearest.length) / 2;
  return `${isClose ? `Did you mean "${nearest}"? ` : ""}The choices are ${valid.join(", ")}`;
}

/** A mapping in which an unknown key is an error that names the nearest valid one. */
export function mapping<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      const key = issue.code === "unrecognized_keys" ? issue.keys[0] : undefined;
      return key === undefined ? undefined : `unknown key "${key}". ${suggest(key, Object.keys(shape))}`;
    },
  });
}

/** A key that may be left out. `help` is what an editor shows for it. */
export function optional<T extends z.ZodMiniType>(schema: T, help: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(help));
}

export const text = z.string().check(z.minLength(1));

export const texts = z.array(text);

const commonKeys = {
  name: optional(text, "What decisions call this policy. Default: its `use`."),
  observe: optional(z.boolean(), "Record what this policy would do, and do not enforce it."),
};

/** The keys that every entry of `policies` has. */
export function entryKeys<Use extends string>(use: Use): typeof commonKeys & { use: z.ZodMiniLiteral<Use> } {
  return { use: z.literal(use), ...commonKeys };
}

export function refusal(fallback: "ask" | "deny"): z.ZodMiniOptional<z.ZodMiniEnum<{ ask: "ask"; deny: "deny" }>> {
  return optional(z.enum(["ask", "deny"]), `Deny the call, or ask a person. Default: ${fallback}.`);
}
