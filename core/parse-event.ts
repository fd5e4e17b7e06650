import * as z from "zod/mini";
import { SEVERITIES, VERDICTS } from "./decision.ts";
import { InputError } from "./errors.ts";
import type { Event } from "./events.ts";
import { isObject, type JsonObject } from "./json.ts";
import { LEGS } from "./legs.ts";
import { sessionContext } from "./workspace/context.ts";
import { channelFacts } from "./channels/facts.ts";

const MAX_NAME_LENGTH = 1024;

const NAME = `a string of 1 to ${MAX_NAME_LENGTH} characters`;
const AS_WRITTEN = "as the gateway wrote it";

/** Each field's schema carries the words that follow "must be" in its error. */
const must = <T extends z.ZodMiniType>(wanted: string, schema: T): T => schema.check(z.describe(wanted));
const maybe = (wanted: string, schema: z.ZodMiniType): z.ZodMiniType => must(wanted, z.optional(schema));

const name = z.string().check(z.minLength(1), z.maxLength(MAX_NAME_LENGTH));
const requiredName = must(NAME, name);
const names = z.array(name);
const strings = z.array(z.string());
const object = z.custom<JsonObject>(isObject);
const anything = z.optional(z.unknown());
const count = z.int().check(z.gte(0));
const flag = maybe("true or false", z.boolean());
const legs = maybe(`a list of ${LEGS.join(", ")}`, z.array(z.enum(LEGS)));

const ruling = z.looseObject({
  verdict: z.enum(VERDICTS.filter((verdict) => verdict !== "allow")),
  rule: z.string(),
  rules: names,
  reason: z.string(),
  advice: z.string(),
  severity: z._default(z.enum(SEVERITIES), "medium"),
  evidence: z.array(z.looseObject({ call: name, tool: name, note: name, subject: z.optional(z.string()) })),
  subject: z.optional(z.string()),
  allow: z.optional(z.string()),
  outside: z.optional(z.array(z.looseObject({ destination: z.string(), argument: z.string() }))),
});

const recorded = z.object({
  decision: z.union([z.object({ verdict: z.literal("allow") }), ruling]),
  legs: z.record(z.enum(LEGS), z._default(z.boolean(), false)),
  policy: z.optional(z.string()),
});

const resultFacts = z.looseObject({
  empty: z.boolean(),
  readers: z.optional(z.object({ groups: strings, patterns: strings, destinations: strings })),
  found: z.optional(object),
  ruling: z.optional(ruling),
});

const FIELDS: Record<Event["type"], Record<string, z.ZodMiniType>> = {
  session: {
    parent: maybe(NAME, name),
    intent: maybe(NAME, name),
    vars: maybe("an object", object),
    context: maybe("an object of workspace, repository, visibility and the like", sessionContext),
  },
  prompt: { source: maybe(NAME, name), text: maybe("a string", z.string()), legs, vouches: flag },
  call: {
    id: requiredName,
    tool: requiredName,
    args: maybe("an object", object),
    legs,
    channel: maybe(NAME, name),
    facts: maybe(AS_WRITTEN, channelFacts),
    envelope: maybe(NAME, name),
    observed: flag,
    watched: flag,
    recorded: maybe(AS_WRITTEN, recorded),
    inspected: maybe(AS_WRITTEN, strings),
  },
  result: {
    call: requiredName,
    content: anything,
    error: flag,
    status: maybe("an HTTP status", z.int()),
    headers: maybe("an object of strings", z.record(z.string(), z.string())),
    unverified: flag,
    facts: maybe(AS_WRITTEN, resultFacts),
  },
  approval: {
    approve: must("true or false", z.boolean()),
    calls: must("a list of call ids", names),
    rules: must("a list of policy names", names),
    tool: requiredName,
    args: must("an object", object),
    envelope: maybe(NAME, name),
    request: maybe(NAME, name),
    scope: maybe('"once" or "session"', z.enum(["once", "session"])),
    outside: maybe("a list of destinations", strings),
    by: maybe(NAME, name),
    note: maybe("a string", z.string()),
  },
  policy: { policy: must("an object", object) },
  turn: { model: must("a string", z.string()) },
  usage: {
    model: must("a string", z.string()),
    input_tokens: must("a whole number", count),
    output_tokens: must("a whole number", count),
    cached_tokens: maybe("a whole number", count),
  },
};

interface FieldCheck {
  field: string;
  schema: z.ZodMiniType;
  wanted: string | undefined;
  isOptional: boolean;
}

function toCheck([field, schema]: [string, z.ZodMiniType]): FieldCheck {
  const wanted = z.globalRegistry.get(schema)?.description;
  return { field, schema, wanted, isOptional: schema.def.type === "optional" };
}

/** Most of an event's fields are absent. An object's schema would check each all the same, at twice the cost. */
const CHECKS = new Map<unknown, FieldCheck[]>(
  Object.entries(FIELDS).map(([type, own]) => [
    type,
    Object.entries({ ...own, session: requiredName, file: anything, line: anything }).map(toCheck),
  ]),
);

/** The fields of nearly every event. Running a schema on these would be most of the cost of parsing one. */
function isPlainlyValid({ schema }: FieldCheck, value: unknown): boolean {
  if (schema === requiredName) return typeof value === "string" && value !== "" && value.length <= MAX_NAME_LENGTH;
  return schema === anything;
}

/** Checks parsed JSON as an event, and drops unknown fields. Throws an `InputError` that names a wrong field. */
export function parseEvent(value: unknown): Event {
  if (!isObject(value)) throw new InputError("an event must be a JSON object");
  const checks = CHECKS.get(value.type);
  if (!checks) throw new InputError(`"type" of an event must be one of ${[...CHECKS.keys()].join(", ")}`);
  const event: JsonObject = { type: value.type };
  for (const check of checks) {
    const { field, schema, wanted, isOptional } = check;
    const given = value[field];
    // Many serialisers write null for a field that is not set. Only a result's content can really be null.
    if (isOptional && (given === undefined || (given === null && field !== "content"))) continue;
    const { success, data } = isPlainlyValid(check, given) ? { success: true, data: given } : schema.safeParse(given);
    if (!success) throw new InputError(`"${field}" of a ${String(value.type)} event must be ${wanted}`);
    event[field] = data;
  }
  if (event.type === "call") event.args ??= {};
  return event as unknown as Event;
}
