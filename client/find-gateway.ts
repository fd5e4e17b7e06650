import { InputError } from "../core/errors.ts";
import { readGatewayRecord } from "./data-dir.ts";

const VARIABLES = { operatorKey: "TRIFENCE_KEY", harnessKey: "TRIFENCE_HARNESS_KEY" };

/** Spells an address as the local gateway's record does. */
export function normalizeUrl(address: string): string {
  return address.replace(/\/$/, "").replace("://localhost:", "://127.0.0.1:");
}

/** The gateway that the environment names, or else the one that `trifence serve` runs from `data`. */
export function findGateway(data: string, role: keyof typeof VARIABLES): { url: string; key: string } {
  const { TRIFENCE_URL, [VARIABLES[role]]: given } = process.env;
  const local = TRIFENCE_URL && given ? undefined : readGatewayRecord(data);
  const address = TRIFENCE_URL || local?.url;
  if (!address) throw new InputError(`no gateway runs from ${data}. Start "trifence serve", or set TRIFENCE_URL.`);
  if (!/^https?:\/\//.test(address) || !URL.parse(address)) {
    throw new InputError("TRIFENCE_URL must be an http or https URL.");
  }
  const url = normalizeUrl(address);
  // The local gateway's key goes to no other.
  const key = given?.trim() || (url === local?.url ? local[role] : undefined);
  if (!key) {
    const fix = url === local?.url ? ' Set it to the key that "trifence serve" was started with.' : "";
    throw new InputError(`${VARIABLES[role]} is not set, and the gateway at ${url} needs it.${fix}`);
  }
  if (/[^ -~]/.test(key)) throw new InputError(`${VARIABLES[role]} must be one line of plain ASCII.`);
  return { url, key };
}
