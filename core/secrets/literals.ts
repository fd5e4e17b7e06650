/** Templates and format strings: `${DB_PASSWORD}`, `{{ key }}`, `<token>`, `%s`, `%KEY%`, and our own masks. */
const TEMPLATE =
  /^(?:\$[{(].*|\$[A-Z_][A-Z\d_]*|\$[a-z_]+|#?\{[^"]*\}|<.*>|%[sv]|%\(\w+\)s|%\w+%|\[redacted[^\]]*\]?|[*•]+)$/;
const ELIDED = /\*{3}|•{3}|\.{3}|…|x{6}|X{6}/;
const SAMPLE_WORD =
  /example|placeholder|redacted|change[_-]?(?:me|this)|replace[_-]?(?:me|with)|(?<![a-z\d])(?:your|fake|dummy|mock|sample)(?:[_-]|api|key|token|secret|pass)/i;
/** The name of an environment variable, which often stands in for its value. */
const VARIABLE_NAME = /^[A-Z]+\d?(?:_[A-Z]+\d{0,2})+$/;

/** `user.password`, `self->key`, `Config::TOKEN`, `env?.KEY`. */
const MEMBER_ACCESS = /^[@*]?[A-Za-z_]\w*(?:(?:[?!]?\.|::)[A-Za-z_]\w*)+!?$/;
const IDENTIFIER = /^[@*]?[A-Za-z_]\w*!?$/;
/** Words alone, as in "password: required" or `secret: db-password`. */
const WORDS = /^(?:[A-Za-z._]{1,24}|[a-z]{1,16}(?:_[a-z]{1,16})+|(?:[a-z]{1,16}-)+(?:password|secret|key|token))$/;

const MIN_RANDOM_LENGTH = 16;

/** Whether a value is a template or a mask. Unlike other placeholders, it cannot be somebody's weak password. */
export function isTemplate(value: string): boolean {
  return TEMPLATE.test(value);
}

/** Whether a value only marks the place where a credential would go. */
export function isPlaceholder(value: string): boolean {
  return isTemplate(value) || ELIDED.test(value) || SAMPLE_WORD.test(value) || VARIABLE_NAME.test(value);
}

/**
 * Whether a value looks generated. Random text keeps switching between digits, capitals and small letters, while names
 * and hand-made test values have long runs of one kind.
 */
export function isRandom(value: string): boolean {
  if (value.length < MIN_RANDOM_LENGTH || isPlaceholder(value)) return false;
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return runs.length * 3.5 >= value.length && new Set(value).size >= 10;
}

const MIN_RUN_LENGTH = 6;
/** Fewer characters than any issuer gives a token. */
const MIN_TOKEN_LENGTH = 12;
/** The start of the claims in the usual example of a JWT, whose subject is 1234567890. */
const SAMPLE_CLAIMS = ".eyJzdWIiOiIxMjM0NTY3ODkwIi";

/** Whether too little of a token is left for it to work, without its words and its runs such as `000000` and `abcdef`. */
export function isHandMade(token: string): boolean {
  const text = token.replaceAll(/(?<![^_-])[a-z]{2,8}[_-]/g, "");
  let left = 0;
  let run = 0;
  for (let at = 0; at < text.length; at++) {
    run++;
    const step = text.charCodeAt(at + 1) - text.charCodeAt(at);
    if (step === 0 || step === 1) continue;
    if (run < MIN_RUN_LENGTH) left += run;
    run = 0;
  }
  return left < MIN_TOKEN_LENGTH || token.includes(SAMPLE_CLAIMS);
}

/** Whether the value in `password = value` is the password itself, rather than code that computes it, or prose. */
export function isAssignedLiteral(value: string, { input, index, 0: whole }: RegExpExecArray): boolean {
  if (isRandom(value) && !MEMBER_ACCESS.test(value)) return true;
  if (isPlaceholder(value) || WORDS.test(value)) return false;
  const assignment = whole.slice(0, -value.length);
  if (/["']$/.test(assignment)) return true;
  const rest = input.slice(index + whole.length, index + whole.length + 2);
  // A call, an index, a generic type or `a->b`.
  if (/^[([<>{]/.test(rest) || /^[=!:]/.test(value)) return false;
  if (MEMBER_ACCESS.test(value)) return value.split(".").some(isRandom);
  if (!IDENTIFIER.test(value)) return true;
  // A variable or a type: `login(password=hash1)`, `key: Ed25519Key = ...`, `password = new_password2`.
  return !/^(?:\)| =)/.test(rest) && !(assignment.includes(" =") && /_|[a-z][A-Z][a-z]/.test(value));
}
