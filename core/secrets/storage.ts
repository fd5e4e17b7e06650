import { isObject, mapEntries } from "../json.ts";
import { isRandom } from "./literals.ts";
import { compileMasker, formatMask } from "./mask.ts";
import { isCredentialName, isLooseCredentialName } from "./names.ts";

export const SECRET_MASK = formatMask("secret");

/** Anything shorter is a setting, such as a port or a version, and masking it would garble ordinary text. */
const MIN_SECRET_LENGTH = 6;
const QUERY_PARAMETER = /([?&#])([\w.%[\]-]{1,40})=([^\s?&#"'<>]*)/g;
/** `NAME=value`, `"name": "value"` and `--name value`. The name is looked for only once a long value is found. */
const NAMED_VALUE =
  /[:= "'](?=[\w.~+/-]{16})(?<=([\w.-]{1,60})(?:\\?["']? {0,2}[:=] {0,2}(?:\\?["'])?|(?<=--[\w-]{1,40}) ["']?))([\w.~+/-]{16,}={0,2})/g;
/** The password in curl's `-u user:password`. */
const LOGIN_OPTION = /(\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:"']{0,100}:)[^\s"'$`[][^\s"']*/g;

const maskDetected = compileMasker(["secret"]);

const escapeUnicode = (character: string): string => character.charCodeAt(0).toString(16);

function spell(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const encoded = encodeURIComponent(secret);
  return [
    secret,
    encoded,
    encoded.replaceAll("%2F", "/"),
    json,
    json.replaceAll("/", "\\/"),
    // How Go, Gson and .NET keep JSON safe inside HTML.
    json.replaceAll(/[&<>]/g, (character) => `\\u00${escapeUnicode(character)}`),
    json.replaceAll(/[&<>=']/g, (character) => `\\u00${escapeUnicode(character)}`),
    json.replaceAll(/[&<>+'`]/g, (character) => `\\u00${escapeUnicode(character).toUpperCase()}`),
  ];
}

/** The ways a program might echo these secrets (as they are, in a URL, in JSON), longest first. */
export function spellSecrets(secrets: readonly string[]): string[] {
  const spellings = secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH).flatMap(spell);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

/** Masks secrets that the caller knows: spellings from `spellSecrets`, and global patterns. */
export function maskKnown(text: string, known: readonly (string | RegExp)[]): string {
  return known.reduce<string>((rest, secret) => rest.replaceAll(secret, SECRET_MASK), text);
}

/** Whether a value, perhaps after a scheme such as `Basic`, looks generated. `0x…` is a blockchain's public address. */
function isGenerated(value: string): boolean {
  const token = value.replace(/^[A-Za-z]{1,16} /, "");
  return /^(?!0x)[\w.~+/=%:-]+$/.test(token) && isRandom(token);
}

function maskNamedValue(whole: string, name: string, value: string): string {
  const isNamed = isLooseCredentialName(name) || (name.startsWith("--") && isCredentialName(name));
  return isNamed && isGenerated(value) ? whole.charAt(0) + SECRET_MASK : whole;
}

/** `change` is also given the name of the field that a string is in. */
function mapStrings(value: unknown, change: (text: string, name?: string) => string, name?: string): unknown {
  if (typeof value === "string") return change(value, name);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, name));
  if (!isObject(value)) return value;
  return mapEntries(value, (key, item) => [change(key), mapStrings(item, change, key)]);
}

/**
 * A JSON value as it is safe to store or show. It masks the `known` secrets, credentials in URLs, generated
 * values under a name that may mean a credential, and all that the detectors recognise.
 */
export function maskSecrets<T>(value: T, known: readonly (string | RegExp)[] = []): T {
  // An HTTP call repeats its query's parameters as arguments after `url`, so a value found there is masked again.
  const inQueries = new Set<string>();
  const maskParameter = (parameter: string, separator: string, name: string, secret: string): string => {
    if (secret.length < MIN_SECRET_LENGTH || secret.startsWith("[redacted")) return parameter;
    const [[decoded = "", text = ""] = []] = new URLSearchParams(`${name}=${secret}`);
    const isNamed = isCredentialName(decoded.replace(/\]$/, ""), "query");
    if (!isNamed && !(isLooseCredentialName(decoded, "query") && isGenerated(text))) return parameter;
    inQueries.add(text);
    return `${separator}${name}=${SECRET_MASK}`;
  };
  function maskText(text: string, name = ""): string {
    if (inQueries.has(text)) return SECRET_MASK;
    if (text.length < MIN_SECRET_LENGTH) return text;
    if (isLooseCredentialName(name) && isGenerated(text)) return SECRET_MASK;
    return maskKnown(text, known)
      .replaceAll(QUERY_PARAMETER, maskParameter)
      .replaceAll(NAMED_VALUE, maskNamedValue)
      .replaceAll(LOGIN_OPTION, `$1${SECRET_MASK}`);
  }
  return maskDetected(mapStrings(value, maskText), new Set()) as T;
}
