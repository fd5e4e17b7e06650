import type { JsonObject, PolicyFile } from "../core/index.ts";
import { SECRET_REFERENCE } from "../core/policy-file/gateway-settings.ts";
import { Problem } from "./problem.ts";

export interface Env extends JsonObject {
  TRIFENCE_SESSIONS: DurableObjectNamespace;
  TRIFENCE_DIRECTORY: DurableObjectNamespace;
}

/** What every route is given beside the request. */
export interface Context {
  env: Env;
  file: PolicyFile;
  waitUntil(this: void, work: Promise<unknown>): void;
}

/** Fills each `${NAME}` from the Worker's secrets. */
export function expand(template: string, env: Env): string {
  return template.replaceAll(SECRET_REFERENCE, (_reference, name: string) => {
    const value = env[name];
    if (typeof value === "string" && value !== "") return value;
    throw new Problem(503, `The policy file refers to the secret ${name}, which is not set.`);
  });
}
