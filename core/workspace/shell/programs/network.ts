import { isLoopback, toUrl } from "../../gateway-api.ts";
import { UNKNOWN, baseName } from "../../paths.ts";
import { readTree, type Program, type Programs, type Shell } from "../context.ts";
import { Options } from "../options.ts";
import { compileUsage } from "./usage.ts";

/** A server on this machine may pass data on, but its answers are the project's own and not an outsider's. */
export function request(text: string, shell: Shell): void {
  const { footprint } = shell;
  footprint.open(text);
  if (/^file:/i.test(text)) return;
  const url = text.includes(UNKNOWN) ? undefined : toUrl(text);
  if (!url || !isLoopback(url)) footprint.light("untrusted");
  if (url && !/[\s\\[{]/.test(text.replace("[::1]", "")))
    footprint.sendTo(text.includes("://") ? text : `http://${text}`);
  else footprint.light("outbound");
  // It could be a file: URL.
  if (text[0] === UNKNOWN) footprint.light("private");
}

const CURL_DATA =
  "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header --url-query -w --write-out";
const CURL_VALUES = `${CURL_DATA} --data-raw --form-string --url -X --request -A --user-agent -e --referer -u --user -b --cookie
  -m --max-time --connect-timeout --retry --retry-delay --max-redirs -r --range --proto`;
const CURL_FILES = { reads: "-T --upload-file", writes: "-o --output -D --dump-header -c --cookie-jar" };
/** Any other option could send the request elsewhere or add a file to it: a proxy, --resolve, a file of options. */
const CURL_KNOWN = `${CURL_VALUES} ${CURL_FILES.reads} ${CURL_FILES.writes} -s --silent -S --show-error -f --fail --fail-with-body -L
  --location -i --include -I --head -v --verbose -k --insecure -G --get -g -N --no-buffer -O --remote-name -4 -6 -# --compressed
  --http1.1 --http2 --tlsv1.2 --create-dirs --progress-bar --no-progress-meter --retry-connrefused`;
const CURL_CARRIES = `-d --data --data-binary --data-ascii --data-urlencode --data-raw --json -F --form --form-string -H --header
  --url-query -A --user-agent -e --referer -u --user -b --cookie -T --upload-file -X --request -L --location`;
/** A look at a page of the project's own server. It has no room for an address to pass data on to. */
const LOCAL_PAGE = /^(?:http:\/\/)?(?:localhost|127\.0\.0\.1):(?:\d+|\?)(?:\/[a-z-]{0,16}\d{0,3}){0,4}$/;
const curlUsage = compileUsage({ valued: CURL_VALUES, ...CURL_FILES });

const curl: Program = (args, shell) => {
  const options = curlUsage(args, shell);
  if (!options.hasOnly(CURL_KNOWN)) shell.unknown();
  for (const value of options.values(CURL_DATA)) {
    const file = /^(?:[\w.[\]-]*=?@|[\w.[\]-]*=<)"?([^;"]+)/.exec(value)?.[1];
    if (file) for (const path of file.split(",")) shell.read(path);
    else if (value[0] === UNKNOWN) shell.footprint.light("private");
  }
  for (const cookie of options.values("-b --cookie")) if (!cookie.includes("=")) shell.read(cookie);
  for (const paths of options.values("-T --upload-file")) for (const path of shell.expand(paths)) shell.read(path);
  for (const path of options.values("-o --output")) shell.replace(path);
  const carriesNothing = !options.has(CURL_CARRIES) && options.hasOnly(CURL_KNOWN);
  for (const url of [...options.operands, ...options.values("--url")].flatMap((text) => shell.expand(text))) {
    if (carriesNothing && LOCAL_PAGE.test(url)) shell.footprint.open(url);
    else request(url, shell);
    if (options.has("-O --remote-name")) shell.write(baseName(url));
  }
};

const WGET_VALUES = "--post-data --body-data --method --header -U --user-agent -T --timeout -t --tries";
const WGET_FILES = { reads: "--post-file --body-file", writes: "-O --output-document -o -P --directory-prefix" };
const WGET_KNOWN = `${WGET_VALUES} ${WGET_FILES.reads} ${WGET_FILES.writes} -q --quiet -S -c -n -v --spider --no-verbose`;
const wgetUsage = compileUsage({ valued: WGET_VALUES, ...WGET_FILES });

const wget: Program = (args, shell) => {
  const options = wgetUsage(args, shell);
  if (!options.hasOnly(WGET_KNOWN)) shell.unknown();
  for (const url of options.operands) {
    request(url, shell);
    if (!options.has("-O --output-document")) shell.write(baseName(url));
  }
};

/** Its arguments are not followed, so it may send any file, and what comes back is an outsider's. */
const client: Program = (_, shell) => {
  shell.footprint.light("untrusted");
  shell.unknown();
};

const rsync: Program = (args, shell) => {
  const options = new Options(args, "--exclude --include");
  if (options.mayHave("-e --rsh --files-from") || options.operands.some((path) => path.includes(":")))
    return client(args, shell);
  const target = options.operands.at(-1) ?? ".";
  for (const path of options.operands.slice(0, -1)) readTree(path, shell);
  return shell.run(["cp", ...options.operands.slice(0, -1), target]);
};

/** Programs that talk to other machines. Even a name that is looked up carries data out. */
export const NETWORK_PROGRAMS: Programs = [
  ["curl", (args, shell) => (/^(?:--version|-V|--help)$/.test(args.join(" ")) ? undefined : curl(args, shell))],
  ["wget", wget],
  ["rsync", rsync],
  [
    "ping host dig nslookup traceroute whois",
    (args, shell) => (args.includes("-f") ? client(args, shell) : shell.footprint.light("untrusted", "outbound")),
  ],
  [
    `nc ncat netcat socat telnet ssh scp sftp ftp http https xh lynx w3m aria2c glab
     Invoke-WebRequest Invoke-RestMethod iwr irm curl.exe`,
    client,
  ],
];
