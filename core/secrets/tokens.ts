// Tokens that their issuers give a fixed prefix.

/** Each pattern is cut after a character that is rare in text, from which a search can start. */
const TOKENS: readonly [head: string, tail: string][] = [
  ["A[KS]IA", "[A-Z0-9]{16}(?![A-Za-z0-9])"],
  ["gh[pousr]_", "[A-Za-z0-9]{30,}"],
  ["github_", "pat_\\w{40,}"],
  ["glpat-", "[\\w-]{20,}"],
  ["xox[abeprs]-", "[\\w-]{10,}"],
  ["xapp-", "[\\w-]{20,}"],
  ["sk-", "(?:ant-|proj-|svcacct-|admin-)[\\w-]{20,}"],
  ["sk-", "[A-Za-z0-9]{20,}"],
  ["[sr]k_", "(?:live|test)_[A-Za-z0-9]{16,}"],
  ["whsec_", "[A-Za-z0-9+/=]{24,}"],
  ["A", "Iza[\\w-]{35}(?![\\w-])"],
  ["ya29\\.", "[\\w.-]{30,}"],
  ["npm_", "[A-Za-z0-9]{36}"],
  ["pypi-", "Ag[\\w-]{50,}"],
  ["hf_", "[A-Za-z0-9]{30,}"],
  ["SG\\.", "[\\w-]{22}\\.[\\w-]{43}"],
  ["re_", "[A-Za-z0-9]{8}_[A-Za-z0-9]{20,}"],
  ["lin_", "api_[A-Za-z0-9]{30,}"],
  ["ntn_", "[A-Za-z0-9]{30,}"],
  ["sbp_", "[a-f0-9]{40}"],
  ["shp(?:at|ca|pa|ss)_", "[a-f0-9]{32}"],
  ["dop_", "v1_[a-f0-9]{64}"],
  ["eyJ", "[\\w-]{8,1000}\\.eyJ[\\w-]{4,}(?:\\.[\\w-]*)?"],
];

/** After an escape, such as `\n` in JSON text, a token starts a word although a letter precedes it. */
const WORD_START = "(?<![A-Za-z0-9](?<!\\\\[nrt]))";

const heads = TOKENS.map(([head]) => head);
const cuts = heads.map((head) => head.slice(-1).replace("-", "\\-")).join("");
const tails = TOKENS.map(([head, tail]) => `(?<=${head})${tail}`);

export const TOKEN = new RegExp(`${WORD_START}(?:${TOKENS.map((parts) => parts.join("")).join("|")})`, "g");

/** Matches any text that `TOKEN` does, several times as fast. */
export const TOKEN_HINT = new RegExp(`[${cuts}](?<=${WORD_START}(?:${heads.join("|")}))(?:${tails.join("|")})`);
