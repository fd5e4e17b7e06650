import { digestOf } from "../../core/digest.ts";
import type { JsonObject, PolicyFile } from "../../core/index.ts";
import { stringsIn } from "../../core/json.ts";
import { secretNamesIn } from "../../core/policy-file/gateway-settings.ts";
import { maskKnown, maskSecrets, SECRET_MASK, spellSecrets } from "../../core/secrets/index.ts";
import { KEY_NAMES } from "../auth/keys.ts";
import { TOKEN } from "../auth/tokens.ts";
import type { Env } from "../env.ts";

/** Each one costs a pass over the text that is masked. */
const MAX_HIDDEN_ARGUMENTS = 64;

/** Keeps credentials out of what a session stores and shows. */
export class Mask {
  readonly #file: PolicyFile;
  readonly #salt: string;
  /** Those that no detector could recognise: session tokens, and the gateway's own keys and secrets. */
  readonly #known: (string | RegExp)[];

  constructor(file: PolicyFile, env: Env, salt: string) {
    const secrets = [...KEY_NAMES.harness, ...secretNamesIn(file.gateway)]
      .map((name) => env[name])
      .flatMap((value) => (typeof value === "string" ? [value.trim()] : []));
    this.#file = file;
    this.#salt = salt;
    this.#known = [new RegExp(TOKEN, "g"), ...spellSecrets(secrets)];
  }

  /** A digest of a value that may hold a credential. The salt stops a table of guesses from serving two sessions. */
  digest(value: unknown): string {
    return digestOf([this.#salt, value]);
  }

  /** Gives a JSON value with its credentials masked, or the very same value if it has none. */
  all<T>(value: T, known = this.#known): T {
    const safe = maskSecrets(value, known);
    if (safe === value) return value;
    const masked = JSON.stringify(safe);
    if (!masked.includes(SECRET_MASK) || masked === JSON.stringify(value)) return value;
    // The tag keeps two calls that differ only in a credential apart, for policies that look for repeats.
    return JSON.parse(masked.replaceAll(SECRET_MASK, `[redacted:${this.digest(value).slice(0, 8)}]`)) as T;
  }

  /**
   * Masks what is said about a call, such as a reason that quotes an argument. A password is known for one only by the
   * name of its field, so whatever is masked in `args` is masked in `value` too. Do not use it on destinations: an agent
   * could hide one from the approver by repeating it as a password.
   */
  about<T>(args: JsonObject, value: T): T {
    const unmasked = new Set(stringsIn(this.all(args)));
    const hidden = stringsIn(args).filter((text) => !unmasked.has(text) && this.all(text) === text);
    return this.all(value, [...this.#known, ...spellSecrets(hidden.slice(0, MAX_HIDDEN_ARGUMENTS))]);
  }

  /** Masks only session tokens and the gateway's own keys and secrets, which not even an operator is shown. */
  own<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
      typeof item === "string" ? maskKnown(item, this.#known) : item,
    ) as T;
  }

  /** Masks all but the variables that the policy reads, since its conditions need them as they were given. */
  vars(vars: JsonObject): JsonObject {
    const masked = this.all(vars);
    if (masked === vars) return vars;
    const read = Object.entries(vars).filter(([name]) => this.#file.reads.variable(name));
    return { ...masked, ...Object.fromEntries(read) };
  }
}
