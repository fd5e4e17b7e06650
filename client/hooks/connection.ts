import { sep } from "node:path";
import { InputError } from "../../core/errors.ts";
import { isObject, parseJson, type JsonObject } from "../../core/json.ts";
import { findRepository } from "../checkout.ts";
import { DATA_DIR_NAME, recordPath } from "../data-dir.ts";
import { findGateway } from "../find-gateway.ts";
import { GatewayClient } from "../gateway.ts";
import { socketTransport } from "./socket-transport.ts";

/** A host that tires of waiting lets the call run, so the hook refuses first. */
const TIMEOUT_MS = 10_000;

/** One for all of a run's requests, counted from when the gateway is up. */
let deadline: number | undefined;

/** How to reach the gateway's session for a conversation. */
export interface Connection {
  gateway: GatewayClient;
  /** The body that opens a session. */
  describeSession(this: void): JsonObject;
  /** A session that is open already, to be used instead. */
  shared?: string;
}

function readVars(): JsonObject {
  const vars = parseJson(process.env.TRIFENCE_VARS || "{}");
  if (!isObject(vars)) throw new InputError('TRIFENCE_VARS must be a JSON object, such as {"visibility":"public"}.');
  return vars;
}

/**
 * The path that no call may touch, if the keys are not under a `.trifence` folder, which the presets know. If the data
 * folder holds the project, it is only the file with the keys.
 */
function findGuardedPath(workspace: string, data: string): string | undefined {
  if (data.split(sep).includes(DATA_DIR_NAME)) return undefined;
  return `${workspace}/`.startsWith(`${data}/`) ? recordPath(data) : data;
}

export function createHookClient(data: string, role: "harnessKey" | "operatorKey"): GatewayClient {
  deadline ??= Date.now() + TIMEOUT_MS;
  return new GatewayClient({ ...findGateway(data, role), deadline, transport: socketTransport });
}

export function connect(workspace: string, data: string): Connection {
  const { TRIFENCE_INTENT, TRIFENCE_SESSION } = process.env;
  const gateway = createHookClient(data, "harnessKey");
  const given = readVars();
  const describeSession = (): JsonObject => ({
    intent: TRIFENCE_INTENT || undefined,
    vars: {
      workspace,
      repository: findRepository(workspace),
      gateway: gateway.url,
      gateway_data: findGuardedPath(workspace, data),
      ...given,
    },
  });
  return { gateway, describeSession, shared: TRIFENCE_SESSION || undefined };
}
