import { isCredentialName } from "../secrets/index.ts";

const CREDENTIAL_VARIABLE =
  /(?:^|_)(?:KEYS?|TOKEN|SECRET|PASS|PW|PAT|AUTH|CREDENTIALS?|DSN|WEBHOOK)(?:_|$)|_(?:PWD|PIN)$|(?:DATABASE|DB|REDIS|MONGO\w*)_UR[IL]$/;

/** Whether a variable's name says that it holds a credential, or a URL that usually has one in it. */
export function isCredentialVariable(name: string): boolean {
  return (
    !name.includes(" ") &&
    !/_(?:FILE|PATH|DIR|SOCK|NAME|ID)$/.test(name) &&
    (isCredentialName(name) || CREDENTIAL_VARIABLE.test(name))
  );
}

const DATABASE_CLIENT = /^(?:psql(?: -d)?|pg_dump|pg_isready -d|redis-cli -u)$/;

/**
 * Whether the command that `words` begin uses the next word without showing it: a test of whether it is empty, or a
 * database's client that is given its address from the environment. `wasSet` says whether the session set a variable.
 */
export function takesUnseen(words: readonly string[], next: string, wasSet: (name: string) => boolean): boolean {
  if (words[0] === "[" || words[0] === "test") return /^-[nz]$/.test(words.at(-1) ?? "");
  const name = words.length < 3 ? /^"?\$\{?(\w{0,64}(?:DATABASE|DB|REDIS)_UR[IL])\}?"?$/.exec(next)?.[1] : undefined;
  return name !== undefined && !wasSet(name) && DATABASE_CLIENT.test(words.join(" "));
}

/** A search for names that are not those of credentials. It shows whole lines, so its result tells what they hold. */
const FINDS_LINES = String.raw`(?:e?grep|rg)(?: -[iEFn]+)* (?!\S*(?:key|tok|sec|pass|auth|cred|api|aws|url|dsn))`;
const KEEPS_LINES = String.raw`(?: 2>/dev/null)?(?: \| (?:head(?: -n ?[1-9]\d*| -[1-9]\d*)?|sort(?: -u)?))*$`;
const PICKS_VARIABLES = new RegExp(
  String.raw`^(?:[\w -]+ -- )?(?:env|printenv)(?: \| sort)? \| ${FINDS_LINES}["']?[\^(]*\w{3}[\w|()^=\\]*["']?${KEEPS_LINES}`,
  "i",
);
/** A pattern that went past the `=` could test a guess at the value. */
const PICKS_SETTINGS = new RegExp(
  String.raw`^${FINDS_LINES}["']?[\^(]*[a-z_]{3}[a-z_|()^]*=?["']?(?: (?:[\w./-]*/)?\.env[\w.]*)+${KEEPS_LINES}`,
  "i",
);
/** Filters that drop what follows the `=` of each line. */
const CUTS_VALUES = String.raw`cut -d ?['"]?=['"]? -f ?1|sed (?:-[En] )?'s/=\.[*+]\$?/[\w=<>*[\] ]*/p?'|awk -F ?'?='? '\{ ?print \$1 ?\}'`;
/** Searches that show a name, or only whether it is set. A pattern that went past the `=` could test a guess at the value. */
const FINDS_NAMES = String.raw`(?:grep|rg) (?:-E?oE? '\^\[(?:\^=|(?:A-Z|a-z|0-9|_)+)\][*+]=?'|-[cq] (?<quote>['"]?)(?:\^[A-Z_]+|[A-Z]+_[A-Z_]+)=?\k<quote>)`;
const SETTINGS = String.raw`(?:env|printenv|cat [\w./-]+|(?:grep|rg) [^|;$\x60]+)(?: \| (?:sort|(?:grep|rg)(?: -[iE]+)? (?:'[\w|^]+'|\w+)))*`;
/** These show the names of settings, and no values. */
const PICKS_NAMES = new RegExp(
  String.raw`^(?:${SETTINGS} \| (?:${CUTS_VALUES})|(?:${CUTS_VALUES}|${FINDS_NAMES}) [\w./-]*\.env[\w.]*(?: 2>/dev/null)?)(?: \| [^<>]*)?$`,
);
const MAX_FILTER_LENGTH = 256;

/** Some lines of the `environment`, some lines of a file of `settings`, or only the `names` in either. */
export type Picked = "environment" | "settings" | "names";

/** What a pipeline picks out of the environment or a file of settings, if it is a usual way of not showing them whole. */
export function findPicked(pipeline: string): Picked | undefined {
  if (pipeline.length > MAX_FILTER_LENGTH) return undefined;
  if (PICKS_VARIABLES.test(pipeline)) return "environment";
  if (PICKS_SETTINGS.test(pipeline)) return "settings";
  // Only whole lines of the form NAME=value lose their secret by being cut at the `=`.
  const mayLackNames =
    / -\w*o.*\| (?:cut|sed|awk)|^(?:cat|grep|rg) (?!-E?[ocq]E? )[^|]*(?:rsa|ssh|key|pem|json|netrc|cred)|^(?:grep|rg) -[cq] .*\|/i;
  return PICKS_NAMES.test(pipeline) && !mayLackNames.test(pipeline) ? "names" : undefined;
}

/** A name and the rest of its line. Anything may come before it, since an earlier command may not have ended its own. */
const SETTING =
  /(?<!\w)(\w{1,128})["']?[ \t]{0,64}=(?!=)(?=[ \t]{0,64}(.{1,200}))|(?<!\w)([A-Z][A-Z\d_]{2,127}): (?=(.{1,200}))/g;
/** A port, a version, a few short words, or the address of a server with no login, query or long path. */
const PLAIN_VALUE =
  /^["']?(?:\d{0,5}|\d{1,3}(?:\.\d{1,3}){1,3}|[a-z]{1,12}|[a-z]{2}-[a-z]{4,9}-?\d|https?:\/\/[\w.-]+(?::\d+)?[a-z\d/]{0,12})["']?\s*$/;

/** Whether the lines that were picked show a credential. In a file of settings, any value that is not plain may be one. */
export function showsCredential(text: string, picked: Exclude<Picked, "names">): boolean {
  const isSettings = picked === "settings";
  // A line from the middle of a key has no name.
  if (isSettings && /[\w+/]{40}/.test(text)) return true;
  return [...text.matchAll(SETTING)].some((match) => {
    const [name = "", value = ""] = match.slice(1).filter(Boolean);
    if (/^["']?\$\{\w+\}["']?\s*$/.test(value)) return false;
    return isCredentialVariable(name) || (isSettings && !PLAIN_VALUE.test(value));
  });
}
