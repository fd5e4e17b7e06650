import { InputError } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { readGatewayRecord } from "../data-dir.ts";
import type { Connection } from "./conversation.ts";

function varsFromEnvironment(): JsonObject {
  try {
    const vars: unknown = JSON.parse(process.env.TRIFENCE_VARS || "{}");
    if (isObject(vars)) return vars;
  } catch {
    // Text that is not JSON gets the same message.
  }
  throw new InputError('TRIFENCE_VARS must be a JSON object, such as {"visibility":"public"}.');
}

/** The gateway that the environment names, or else the one that `trifence serve` runs from `data`. */
export function connect(workspace: string, data: string, signal?: AbortSignal): Connection {
  const { TRIFENCE_URL, TRIFENCE_HARNESS_KEY, TRIFENCE_INTENT, TRIFENCE_SESSION } = process.env;
  const local = TRIFENCE_URL && TRIFENCE_HARNESS_KEY ? undefined : readGatewayRecord(data);
  const address = TRIFENCE_URL || local?.url;
  if (!address) throw new InputError(`no gateway runs from ${data}. Start "trifence serve", or set TRIFENCE_URL.`);
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw new InputError("TRIFENCE_URL must be an http or https URL.");
  }
  const url = address.replace(/\/$/, "").replace("://localhost:", "://127.0.0.1:");
  // The local gateway's key goes to no other.
  const key = TRIFENCE_HARNESS_KEY || (url === local?.url ? local.harnessKey : undefined);
  if (!key) throw new InputError(`TRIFENCE_HARNESS_KEY is not set, and the gateway at ${url} needs it.`);
  return {
    gateway: { url, key, signal },
    opening: { intent: TRIFENCE_INTENT || undefined, vars: { workspace, gateway: url, ...varsFromEnvironment() } },
    shared: TRIFENCE_SESSION || undefined,
  };
}
