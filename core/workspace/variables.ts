import { isCredentialName } from "../secrets/index.ts";

const CREDENTIAL_VARIABLE =
  /(?:^|_)(?:KEYS?|TOKEN|SECRET|PASS|PW|PAT|AUTH|CREDENTIALS?|DSN|WEBHOOK)(?:_|$)|(?:DATABASE|DB|REDIS|MONGO\w*)_UR[IL]$/;

/** Whether a variable's name says that it holds a credential, or a URL that usually has one in it. */
export function isCredentialVariable(name: string): boolean {
  return (
    !name.includes(" ") &&
    !/_(?:FILE|PATH|DIR|SOCK|NAME|ID)$/.test(name) &&
    (isCredentialName(name) || CREDENTIAL_VARIABLE.test(name))
  );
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

/** A line of `env` or of a file of settings, after the file's name and line number that a search may add. */
const SETTING = /^(?:[\w./-]+:){0,2}[ \t#]*(?:export )?(\w+) ?= ?(.+)/gm;
/** A number, a short word, or the address of a server with no login, query or long path. */
const PLAIN_VALUE = /^["']?(?:[\d.]{0,15}|[a-z]{1,12}|https?:\/\/[\w.-]+(?::\d+)?[a-z\d/]{0,12})["']?\s*$/;

/** Whether the lines that were picked show a credential. In a file of settings, any value that is not plain may be one. */
export function showsCredential(text: string, picked: Exclude<Picked, "names">): boolean {
  const isSettings = picked === "settings";
  // A line from the middle of a key has no name.
  if (isSettings && /[\w+/]{40}/.test(text)) return true;
  return [...text.matchAll(SETTING)].some(
    ([, name = "", value = ""]) => isCredentialVariable(name) || (isSettings && !PLAIN_VALUE.test(value)),
  );
}
