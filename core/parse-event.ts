import { VERDICTS, type Verdict } from "./decision.ts";
import { InputError } from "./errors.ts";
import type { Event } from "./events.ts";
import { isObject, type JsonObject } from "./json.ts";
import { LEGS, type Leg } from "./legs.ts";

// Checked by hand and in place: this runs once per line of a transcript, where a schema's copy would show.

const LONGEST_NAME = 1024;
const NAME = `a string of 1 to ${LONGEST_NAME} characters`;
const LEG_LIST = `a list of ${LEGS.join(", ")}`;

const isName = (value: unknown): boolean => typeof value === "string" && value !== "" && value.length <= LONGEST_NAME;
const isNames = (value: unknown): boolean => Array.isArray(value) && value.every(isName);
const isLegs = (value: unknown): boolean => Array.isArray(value) && value.every((leg) => LEGS.includes(leg as Leg));

function isDecision(value: unknown): boolean {
  if (!isObject(value) || !VERDICTS.includes(value.verdict as Verdict)) return false;
  if (value.verdict === "allow") return true;
  const { rule, rules, reason, advice, evidence } = value;
  const isEvidence = (step: unknown): boolean => isObject(step) && isNames([step.call, step.tool, step.note]);
  const hasText = [rule, reason, advice].every((text) => typeof text === "string");
  return hasText && isNames(rules) && Array.isArray(evidence) && evidence.every(isEvidence);
}

const isRecord = (value: unknown): boolean => isObject(value) && isObject(value.legs) && isDecision(value.decision);

function reject(event: JsonObject, field: string, wanted: string): never {
  throw new InputError(`"${field}" of a ${String(event.type)} event must be ${wanted}`);
}

/** Many serialisers write `null` for a field that is not set. */
function isSet(event: JsonObject, field: string): boolean {
  if (event[field] === null) event[field] = undefined;
  return event[field] !== undefined;
}

/** Checks parsed JSON and gives the same object back as an event. Throws an `InputError` that names the field. */
export function parseEvent(event: unknown): Event {
  if (!isObject(event)) throw new InputError("an event must be a JSON object");
  switch (event.type) {
    case "call":
      if (!isName(event.id)) reject(event, "id", NAME);
      if (!isName(event.tool)) reject(event, "tool", NAME);
      if (!isObject((event.args ??= {}))) reject(event, "args", "an object");
      if (event.legs != null && !isLegs(event.legs)) reject(event, "legs", LEG_LIST);
      if (event.channel != null && !isName(event.channel)) reject(event, "channel", NAME);
      if (event.envelope != null && !isName(event.envelope)) reject(event, "envelope", NAME);
      if (event.recorded != null && !isRecord(event.recorded)) reject(event, "recorded", "as the gateway wrote it");
      break;
    case "result":
      if (!isName(event.call)) reject(event, "call", NAME);
      if (event.error != null && typeof event.error !== "boolean") reject(event, "error", "true or false");
      if (event.status != null && !Number.isInteger(event.status)) reject(event, "status", "an HTTP status");
      if (event.facts != null && !(isObject(event.facts) && typeof event.facts.empty === "boolean")) {
        reject(event, "facts", "as the gateway wrote it");
      }
      break;
    case "prompt":
      if (isSet(event, "source") && !isName(event.source)) reject(event, "source", NAME);
      if (isSet(event, "text") && typeof event.text !== "string") reject(event, "text", "a string");
      if (isSet(event, "legs") && !isLegs(event.legs)) reject(event, "legs", LEG_LIST);
      break;
    case "session":
      if (isSet(event, "parent") && !isName(event.parent)) reject(event, "parent", NAME);
      if (isSet(event, "intent") && !isName(event.intent)) reject(event, "intent", NAME);
      if (isSet(event, "vars") && !isObject(event.vars)) reject(event, "vars", "an object");
      break;
    case "approval":
      if (typeof event.approve !== "boolean") reject(event, "approve", "true or false");
      if (!isNames(event.calls)) reject(event, "calls", "a list of call ids");
      if (!isNames(event.rules)) reject(event, "rules", "a list of policy names");
      if (!isName(event.tool)) reject(event, "tool", NAME);
      if (!isObject(event.args)) reject(event, "args", "an object");
      break;
    case "policy":
      if (!isObject(event.policy)) reject(event, "policy", "an object");
      break;
    default:
      throw new InputError('"type" of an event must be session, prompt, call, result, approval or policy');
  }
  if (!isName(event.session)) reject(event, "session", NAME);
  return event as unknown as Event;
}
