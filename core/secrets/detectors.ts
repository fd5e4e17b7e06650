import { CREDENTIAL_NAME, isPagingName } from "./names.ts";
import { isAssignedLiteral, isHandMade, isPlaceholder, isRandom } from "./literals.ts";
import { TOKEN, TOKEN_HINT } from "./tokens.ts";

export const SENSITIVE_KINDS = ["secret", "card", "iban", "ssn"] as const;

export type SensitiveKind = (typeof SENSITIVE_KINDS)[number];

export interface Detector {
  kind: SensitiveKind;
  /**
   * If it has a group, only that group is sensitive, and the group must end the match. Every repeat is bounded or
   * follows a fixed prefix, so the search takes linear time.
   */
  pattern: RegExp;
  /** A pattern that is much quicker to search for, and matches any text that `pattern` does. */
  hint?: RegExp;
  /** How many characters at the start of the value are sensitive: 0 for a false match. Default: all of them. */
  measure?: (value: string, match: RegExpExecArray) => number;
  /** Whether the value is very likely a working credential. Masking does not ask: a needless mask costs little. */
  isLive?: (value: string, match: RegExpExecArray) => boolean;
}

/** Each scheme's leading digits and length. */
const CARD = /^(?:4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[068]\d{12}|(?:6[0245]|35)\d{14,17})$/;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let index = 0; index < digits.length; index++) {
    const digit = (digits.charCodeAt(digits.length - 1 - index) - 48) * (1 + (index % 2));
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 === 0;
}

function passesMod97(iban: string): boolean {
  let rest = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36);
    rest = (rest * (value > 9 ? 100 : 10) + value) % 97;
  }
  return rest === 1;
}

/** A number written in groups may run on into the next word or number, so drop groups until the checksum holds. */
function longestValid(isValid: (compact: string) => boolean): Detector["measure"] {
  return (value, { input, index }) => {
    const groups = value.split(/[ -]/);
    let compact = groups.join("");
    while (groups.length > 0 && !isValid(compact)) compact = compact.slice(0, -(groups.pop() as string).length);
    const length = compact.length + groups.length - 1;
    return groups.length === 0 || ID_CONTINUES.test(input.slice(index + length, index + length + 2)) ? 0 : length;
  };
}

/** A number inside a longer id, such as `ord_4111111111111111` or a UUID, is not a card or an account. */
const ID_START = "(?<!\\w(?<!\\\\[nrt])|\\w-)";
const ID_CONTINUES = /^-?\w/;

const unlessPlaceholder = (value: string): number => (isPlaceholder(value) ? 0 : value.length);

/** A login to a development database on the same machine, or in a sibling container, protects nothing. */
const LOCAL_HOST_AHEAD = /^@(?:[\w-]+|127\.0\.0\.1|(?:[\w.-]+\.)?example\.(?:com|org|net))(?![\w.-])/;

/** `password=`, or `"api_key":` in JSON that may itself be inside a string. */
const ASSIGNMENT = `(?:${CREDENTIAL_NAME}|_token)\\\\?["']? {0,2}[:=]`;

export const DETECTORS: readonly Detector[] = [
  {
    kind: "secret",
    // Code that parses keys holds the first line alone, followed by a quote.
    pattern:
      /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?!(?:\\n)?["'`/])[^]*?(?:-----END [A-Z ]{0,50}-----|$)/g,
    isLive: (key) => /[A-Za-z\d+/]{60}/.test(key.slice(0, 400)),
  },
  {
    kind: "secret",
    pattern: TOKEN,
    hint: TOKEN_HINT,
    isLive: (token) => !isPlaceholder(token) && /[A-Z\d]/.test(token.slice(4)) && !isHandMade(token),
  },
  {
    kind: "secret",
    pattern: /:\/\/[^\s:/@"]{0,100}:([^\s/@"]{1,200})(?=@)/g,
    measure: unlessPlaceholder,
    isLive: (password, { input, index, 0: whole }) =>
      isRandom(password) ||
      (/\d/.test(password) && !LOCAL_HOST_AHEAD.test(input.slice(index + whole.length, index + whole.length + 100))),
  },
  {
    kind: "secret",
    pattern: /\b(?:Bearer|[Aa]uthorization"?: {0,2}"?(?:Basic|[Tt]oken|bearer)) ([\w.~+/=-]{16,})/g,
    measure: unlessPlaceholder,
    isLive: isRandom,
  },
  {
    kind: "secret",
    pattern: new RegExp(`${ASSIGNMENT} {0,2}\\\\?["']?([^\\s"'\`\\\\,;&<>()[\\]{}$]{8,})`, "gi"),
    hint: new RegExp(`[:=](?<=${ASSIGNMENT})`, "i"),
    measure: (value, match) => (isAssignedLiteral(value, match) ? value.length : 0),
    isLive: (value, { input, index }) =>
      isRandom(value) && !isPagingName(input.slice(Math.max(0, index - 20), index + 6)),
  },
  {
    kind: "card",
    pattern: new RegExp(`${ID_START}(?<!\\d\\.)[2-6](?:[ -]?\\d){12,18}(?!\\d)`, "g"),
    measure: longestValid((digits) => digits.length > 12 && CARD.test(digits) && passesLuhn(digits)),
  },
  {
    kind: "iban",
    pattern: new RegExp(`${ID_START}[A-Z]{2}\\d\\d(?: ?[A-Z\\d]){11,30}\\b`, "g"),
    measure: longestValid((iban) => iban.length >= 15 && passesMod97(iban)),
  },
  { kind: "ssn", pattern: new RegExp(`${ID_START}(?!000|666|9)\\d{3}-(?!00)\\d\\d-(?!0000)\\d{4}(?!-?\\w)`, "g") },
];

export interface Match {
  start: number;
  value: string;
  match: RegExpExecArray;
}

/** The first sensitive value that a detector finds at or after `from`. */
export function findNext({ pattern, hint, measure }: Detector, text: string, from: number): Match | undefined {
  if (from === 0 && hint?.test(text) === false) return undefined;
  pattern.lastIndex = from;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const value = match[1] ?? match[0];
    const start = pattern.lastIndex - value.length;
    const length = measure?.(value, match) ?? value.length;
    if (length > 0) return { start, value: value.slice(0, length), match };
    // After a false start, the real number may begin inside the match.
    if (match[1] === undefined) pattern.lastIndex = start + 1;
  }
  return undefined;
}
