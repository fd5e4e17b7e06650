import { digestOf } from "../../core/digest.ts";
import { isObject, maskSecrets, type PolicyFile } from "../../core/index.ts";
import { secretNamesIn } from "../../core/policy-file/gateway-settings.ts";
import { KEY_NAMES } from "../credentials/keys.ts";
import { TOKEN } from "../credentials/tokens.ts";
import type { Env } from "../env.ts";

/** Shorter values, such as a port, would match ordinary text. */
const SHORTEST_SECRET = 6;
const MASK = "[redacted secret]";

export interface Mask {
  /** Gives a JSON value with its credentials masked, or the very same value if it has none. */
  <T>(value: T): T;
  /** Masks only those that the core could not recognise: session tokens, and the gateway's keys and secrets. */
  own(text: string): string;
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)]));
}

export function compileMask(file: PolicyFile, env: Env, salt: string): Mask {
  const secrets = [...KEY_NAMES.harness, ...secretNamesIn(file.gateway)]
    .map((name) => env[name])
    .filter((value): value is string => typeof value === "string" && value.trim().length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret.trim(), encodeURIComponent(secret.trim())])
    .sort((a, b) => b.length - a.length);
  const tokens = new RegExp(TOKEN, "g");
  const maskOwn = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text.replaceAll(tokens, MASK));

  const mask = <T>(value: T): T => {
    const masked = JSON.stringify(maskSecrets(mapStrings(value, maskOwn)));
    if (!masked.includes(MASK) || masked === JSON.stringify(value)) return value;
    // The tag keeps two calls that differ only in a credential apart, for policies that look for repeats.
    return JSON.parse(masked.replaceAll(MASK, `[redacted:${digestOf([salt, value]).slice(0, 8)}]`)) as T;
  };
  return Object.assign(mask, { own: maskOwn });
}
