import { findOutsideHost, isExampleHost } from "../../hosts.ts";
import { OBSCURED, UNKNOWN, baseName } from "../../paths.ts";
import { readRepositoryFiles } from "../../repository.ts";
import { runProject } from "../../running.ts";
import { isPublicPageLink, request } from "../../web.ts";
import { findAims, sendToAims } from "../aims.ts";
import { readTree, type Program, type Programs, type Shell } from "../context.ts";
import { GITHUB_LOGIN } from "../environment.ts";
import { asksVersion, runLocal, useArguments } from "../local.ts";
import { Options } from "../options.ts";
import { compileUsage } from "./usage.ts";

/** A header that only picks the form of the reply. Any other could log in to an account, or be shown to a page's owner. */
const PICKS_FORMAT = /^(?:accept|content-type|[\w-]+-(?:version|protocol)): ?[\w/.+*=-]{1,60}$/i;
const LOGS_IN_TO_GITHUB = new RegExp(`^authorization: ?(?:bearer|token) ${GITHUB_LOGIN}$`, "i");
const GITHUB_PAGE =
  /^https:\/\/(?:(?:api\.github\.com\/repos|github\.com|raw\.githubusercontent\.com)\/)([\w.-]+\/[\w.-]+)/;

/** Makes a request, and gives its reply. `data` is all that it carries besides the URL. */
export function fetchUrl(url: string, data: readonly string[], shell: Shell): string {
  const picksFormat = data.every((text) => PICKS_FORMAT.test(text));
  if (request(shell.footprint, url, data.length === 0 || (picksFormat && isPublicPageLink(url)))) return OBSCURED;
  // The server on this machine runs the project's code, and may pass data on to an address that it is given.
  sendToAims(
    data
      .flatMap((text) => findAims(text.replaceAll(OBSCURED, UNKNOWN), shell, false))
      .filter((aim) => !isExampleHost(findOutsideHost(aim) ?? "")),
    shell,
  );
  runProject(shell.footprint, shell.scope.directories);
  return UNKNOWN;
}

const CURL_DATA =
  "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header --url-query -w --write-out";
const CURL_CARRIES = `-d --data --data-binary --data-ascii --data-urlencode --data-raw --json -F --form --form-string -H --header
  --url-query -A --user-agent -e --referer -u --user -b --cookie -T --upload-file -r --range --oauth2-bearer`;
const CURL_VALUES = `${CURL_DATA} ${CURL_CARRIES} --url -X --request -m --max-time --connect-timeout --retry --retry-delay
  --retry-max-time --max-redirs --proto`;
const CURL_WRITES = "-o --output -D --dump-header -c --cookie-jar";
/** Any other option could send the request elsewhere or add a file to it: a proxy, --resolve, a file of options. */
const CURL_KNOWN = `${CURL_VALUES} ${CURL_WRITES} -s --silent -S --show-error -f --fail --fail-with-body -L --location -i --include
  -I --head -v --verbose -k --insecure -G --get -g -N --no-buffer -O --remote-name -4 -6 -# --compressed --http1.1 --http2
  --tlsv1.2 --create-dirs --progress-bar --no-progress-meter --retry-connrefused --retry-all-errors`;

/**
 * Judges plain reads of GitHub with the user's own token as `gh` would make them, and says whether that is all that the
 * command does. The token then reaches only its issuer, but it opens private repositories.
 */
function readsGitHub(args: readonly string[], urls: readonly string[], data: readonly string[], shell: Shell): boolean {
  const logins = data.filter((text) => LOGS_IN_TO_GITHUB.test(text));
  const isPlain =
    logins.length > 0 &&
    args.filter((word) => word.includes(UNKNOWN)).length === logins.length &&
    data.every((text) => logins.includes(text) || PICKS_FORMAT.test(text)) &&
    urls.every((url) => GITHUB_PAGE.test(url) && !url.includes("..") && isPublicPageLink(url));
  if (!isPlain) return false;
  shell.footprint.returnCredential();
  for (const url of urls) readRepositoryFiles(shell.footprint, GITHUB_PAGE.exec(url)?.[1]);
  return true;
}

const curl: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  const options = new Options(args, `${CURL_VALUES} ${CURL_WRITES}`);
  const isKnown = options.hasOnly(CURL_KNOWN);
  if (!isKnown) shell.unknown();
  for (const value of options.values(CURL_DATA)) {
    const file = /^(?:[\w.[\]-]*=?@|[\w.[\]-]*=<)"?([^;"]+)/.exec(value)?.[1];
    if (file) for (const path of file.split(",")) shell.read(path);
    // It could be @ and a file's name.
    else if (value[0] === UNKNOWN) shell.footprint.mayReadSecret = true;
  }
  for (const cookie of options.values("-b --cookie")) if (!cookie.includes("=")) shell.read(cookie);
  for (const paths of options.values("-T --upload-file")) for (const path of shell.expand(paths)) shell.read(path);
  const data = [
    ...options.values(CURL_CARRIES),
    ...options.values("-X --request").filter((method) => !/^(?:GET|HEAD)$/.test(method)),
  ];
  const urls = [...options.operands, ...options.values("--url")].flatMap((text) => shell.expand(text));
  const carried = isKnown && readsGitHub(args, urls, data, shell) ? [] : data;
  let reply = UNKNOWN;
  for (const url of urls) {
    // Brackets make curl request a whole range of URLs.
    if (fetchUrl(url.replace(/\[\w+-\w+.*/, OBSCURED), carried, shell) === OBSCURED) reply = OBSCURED;
    if (options.has("-O --remote-name")) shell.replace(baseName(url), reply);
  }
  for (const path of options.values(CURL_WRITES)) shell.replace(path, reply);
  return reply;
};

const WGET_CARRIES = "--post-data --body-data --method --header -U --user-agent --post-file --body-file";
const WGET_VALUES = `${WGET_CARRIES} -T --timeout -t --tries -O --output-document -P --directory-prefix`;
const WGET_KNOWN = `${WGET_VALUES} -o -q --quiet -S -c -n -v --spider --no-verbose --show-progress`;
const wgetUsage = compileUsage({ valued: WGET_VALUES, reads: "--post-file --body-file", writes: "-o" });

const wget: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  const options = wgetUsage(args, shell);
  if (!options.hasOnly(WGET_KNOWN)) shell.unknown();
  const [folder = "."] = options.values("-P --directory-prefix");
  for (const url of options.operands) {
    const [path = `${folder}/${baseName(url)}`] = options.values("-O --output-document");
    const reply = fetchUrl(url, options.values(WGET_CARRIES), shell);
    if (path !== "-") shell.replace(path, reply);
  }
  return OBSCURED;
};

/** Its whole job is to talk to another machine, so it is a way out unless it plainly talks to this one. */
export const client: Program = (args, shell) => {
  if (asksVersion(args) || (args.length === 0 && shell.stdin === "")) return undefined;
  const words = args.filter((word) => !/^(?:-[a-z]{1,3}|\d+|GET|POST)$/.test(word));
  const isLocal = words.length === 1 && !args.includes("-x") && findOutsideHost(words[0] as string) === undefined;
  useArguments(args, shell, false);
  if (isLocal && !shell.footprint.rules.isStrict) return undefined;
  shell.footprint.readUntrusted();
  shell.unknown();
  return OBSCURED;
};

/** `http POST :8000/cart a=1 b@file`. Only a request to this machine is followed. */
const httpie: Program = (args, shell) => {
  const options = new Options(args);
  const [url = "", ...items] = options.operands.slice(/^[A-Z]+$/.test(options.operands[0] ?? "") ? 1 : 0);
  const isLocal = /^(?:(?:http:\/\/)?(?:localhost|127\.0\.0\.1))?:\d+(?:\/|$)/.test(url);
  if (!isLocal || !options.hasOnly("-b -h -f -j --body --headers --form --json --check-status --ignore-stdin"))
    return client(args, shell);
  for (const item of items) if (/^[^=]*=?@/.test(item)) shell.read(item.slice(item.indexOf("@") + 1));
  return fetchUrl(url.replace(/^:/, "localhost:"), [...items, shell.stdin], shell);
};

const rsync: Program = (args, shell) => {
  const options = new Options(args, "--exclude --include");
  if (options.mayHave("-e --rsh --files-from") || options.operands.some((path) => /^[^/]{2,}:/.test(path))) {
    for (const path of options.operands.slice(0, -1)) readTree(path, shell);
    return client(args, shell);
  }
  return shell.run(["cp", ...options.operands]);
};

/** Even a name that is looked up carries data out. */
const lookUp: Program = (args, shell) => {
  const names = args.filter((word) => !/^(?:[-+].*|\d+|A|AAAA|MX|TXT|NS|CNAME)$/.test(word));
  if (args.includes("-f") || names.length === 0) return client(args, shell);
  for (const name of names) fetchUrl(name.replace(/^@/, ""), [name], shell);
  return OBSCURED;
};

/** Password managers and key stores, whose output is a credential. */
const vault: Program = (args, shell) => {
  if (args[0] === "run" || args[0] === "exec-env") return runLocal("./vault", args, shell);
  if (!asksVersion(args)) shell.footprint.readSecret();
};

/** Programs that talk to other machines. */
export const NETWORK_PROGRAMS: Programs = [
  ["curl", curl],
  ["wget", wget],
  ["rsync", rsync],
  ["http xh", httpie],
  ["ping host dig nslookup traceroute whois", lookUp],
  [
    `nc ncat netcat socat telnet ssh scp sftp ftp lftp tftp https curlie lynx w3m aria2c mail mailx mutt sendmail msmtp
     swaks surge lt ngrok cloudflared certutil bitsadmin`,
    client,
  ],
  ["op vault pass gopass bw secret-tool keyring doppler sops security", vault],
];
