import * as z from "zod/mini";
import { messageOf } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import { LEGS, type Leg } from "../legs.ts";
import type { Expression, compileCel } from "./cel.ts";

const REMEMBERED_EXPRESSIONS = 1024;

let compile: typeof compileCel | undefined;
const compiled = new Map<string, Expression>();

/** CEL takes as long to load as all the rest, so it waits until a policy has a condition. */
export async function loadConditions(): Promise<void> {
  compile ??= (await import("./cel.ts")).compileCel;
}

/** Thrown by a schema that meets a condition before `loadConditions` has run. */
export class ConditionsNotLoaded extends Error {
  override message = "await loadConditions() before compiling a condition";
}

export function expressionOf(source: string): Expression {
  let expression = compiled.get(source);
  if (!expression) {
    if (!compile) throw new ConditionsNotLoaded();
    if (compiled.size === REMEMBERED_EXPRESSIONS) compiled.clear();
    compiled.set(source, (expression = compile(source)));
  }
  return expression;
}

/** CEL's own messages can quote a value, and a reason must not. */
function causeOf(error: unknown, source: string): string {
  const message = messageOf(error);
  const missing = /^(?:field not found|no such key): (\w+)$/.exec(message)?.[1];
  if (missing && source.includes(missing)) return `"${missing}" is not set; test for it with has()`;
  if (message.startsWith("found no matching overload") || message.startsWith("host()")) return message;
  return "a value is missing or of the wrong type";
}

export function evaluate(source: string, bindings: JsonObject): unknown {
  const expression = expressionOf(source);
  try {
    return expression.evaluate(bindings);
  } catch (error) {
    throw new Error(`the condition \`${source}\` failed (${causeOf(error, source)})`);
  }
}

export function holds(source: string, bindings: JsonObject): boolean {
  const value = evaluate(source, bindings);
  if (typeof value !== "boolean") throw new Error(`the condition \`${source}\` gave neither true nor false`);
  return value;
}

function mistakeIn(source: string, variables: readonly string[]): string | undefined {
  const leg = /["'](\w+)["']\s+in\s+(?:lit|legs)\b/g;
  const notLeg = Array.from(source.matchAll(leg), ([, name]) => name).find((name) => !LEGS.includes(name as Leg));
  if (notLeg) return `"${notLeg}" is not a leg. The legs are ${LEGS.join(", ")}`;
  try {
    const unknown = [...expressionOf(source).variables].find((name) => !variables.includes(name));
    return unknown && `"${unknown}" is not known here. Use ${variables.join(", ")}, or put text in quotes`;
  } catch (error) {
    if (error instanceof ConditionsNotLoaded) throw error;
    return `this is not valid CEL: ${messageOf(error).replace(/^<input>:\d+:(\d+):/, "at character $1,")}`;
  }
}

/** The schema of a CEL expression over `variables`. */
export function conditionOver(...variables: string[]): z.ZodMiniString<string> {
  return z.string().check(({ value, issues }) => {
    const message = mistakeIn(value, variables);
    if (message) issues.push({ code: "custom", input: value, message, continue: true });
  });
}
