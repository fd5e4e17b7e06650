import { isObject, type JsonObject } from "../../../core/index.ts";
import { REQUEST_ARGUMENTS } from "../../../core/labels/route.ts";
import { Problem } from "../../problem.ts";
import { describe } from "../uploads.ts";
import type { Body, Field } from "./body.ts";
import { nest } from "./fields.ts";
import { isCredentialHeader, refuseOverride, type Outgoing } from "./outgoing.ts";
import { refuseLookAlikes, type Watched } from "./watched.ts";

/** What the gateway itself says of a request, as the argument `http`. */
export interface HttpArgument {
  method: string;
  /** A credential stands as `{ secret }`, so that it is masked wherever secrets are, whatever its header is called. */
  headers: Record<string, string | { secret: string }>;
  /** A body that has no fields. */
  body?: unknown;
  /** Fields whose names are taken by the gateway's own arguments. */
  fields?: JsonObject;
}

export type Arguments = JsonObject & { url: string; http: HttpArgument };

/** Some servers also part fields at a semicolon. */
const AFTER_SEMICOLON = /;\s*([\w-]+)[^;=]{0,100}=/g;

function formValues(fields: Field[], { tested, all }: Watched): JsonObject {
  const { values, repeated } = nest(fields);
  const twice = repeated.find((path) => tested.some((other) => other.join(".") === path.join(".")));
  if (twice) throw new Problem(400, `The field "${twice.join(".")}" is given twice, and a server would pick one.`);
  for (const [, value] of fields) {
    if (typeof value !== "string" || !value.includes(";")) continue;
    for (const [, name = ""] of value.matchAll(AFTER_SEMICOLON)) refuseIfWatched(name, all);
  }
  return values;
}

function refuseIfWatched(name: string, paths: Watched["all"]): void {
  if (!paths.some(([first]) => first?.toLowerCase() === name.toLowerCase())) return;
  throw new Problem(
    400,
    `A server could find the field "${name}" where the gateway sees only text. Send it as a field.`,
  );
}

function bodyValues(body: Body | undefined, http: HttpArgument, watched: Watched): JsonObject {
  if (!body) return {};
  if (body.kind === "form" || body.kind === "multipart") return formValues(body.fields, watched);
  if (body.kind === "json" && isObject(body.value)) return body.value;
  http.body = body.kind === "json" ? body.value : describe(body);
  // A lenient parser would take this for JSON.
  if (body.kind === "opaque" && !/ndjson|jsonl/.test(body.type) && /^\s*\{/.test(body.text ?? "")) {
    for (const [, name = ""] of body.text?.matchAll(/\b(\w+)["']?\s{0,9}:/g) ?? []) refuseIfWatched(name, watched.all);
  }
  return {};
}

const isScalar = (value: unknown): value is string | number => typeof value === "string" || typeof value === "number";

function add(args: Arguments, values: JsonObject): void {
  for (const [name, value] of Object.entries(values)) {
    if (name === "__proto__") throw new Problem(400, "A field cannot be called __proto__.");
    if (name === "_method") refuseOverride(args.http.method, value);
    const holder = REQUEST_ARGUMENTS.includes(name) ? (args.http.fields ??= {}) : args;
    const known = holder[name];
    if (!Object.hasOwn(holder, name)) holder[name] = value;
    else if (!isScalar(known) || !isScalar(value) || String(known) !== String(value)) {
      throw new Problem(400, `The path, query and body give "${name}" different values. Give it once.`);
    }
  }
}

/** Throws a `Problem` if a server could read other arguments from the request than these. */
export function argumentsOf(request: Outgoing, params: Record<string, string>, watched: Watched): Arguments {
  const { method, url, body } = request;
  const headers = Object.entries(request.headers).map(
    ([name, value]) => [name, isCredentialHeader(name) ? { secret: value } : value] as const,
  );
  const args: Arguments = { url: url.href, ...params, http: { method, headers: Object.fromEntries(headers) } };
  if (url.search) add(args, formValues([...url.searchParams], watched));
  add(args, bodyValues(body, args.http, watched));
  if (url.search || body) refuseLookAlikes(args, watched.all);
  return args;
}
