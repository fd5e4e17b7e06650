// A program on this machine is no way out unless something aims it at another. This file finds what does.
import { namesHost } from "../../net/index.ts";
import { GIVEN_LINKS } from "../effects.ts";
import { findWritten } from "../file-access.ts";
import { findBareHosts, findOutsideHost, findUrls, isExampleHost, isPublicHost, listHostNames } from "../hosts.ts";
import { onlyOutsiderNamed, wasGiven } from "../memory.ts";
import { OBSCURED, UNKNOWN } from "../paths.ts";
import { parseRepository, relateRepository } from "../repository.ts";
import { runWritten } from "../running.ts";
import { NETWORK_CODE } from "../scripts/patterns.ts";
import { isPublicPageLink, nameHost } from "../web.ts";
import type { Shell } from "./context.ts";
import { isSendingOption } from "./sending.ts";

/** A variable that holds a place to connect to, even without a scheme. */
const ADDRESS_VARIABLE = /host|url|uri|proxy|registry|index|endpoint|server|mirror|remote|addr|dsn|bucket|sumdb/i;

/** An option or a connection's setting whose value is a server, and that value. */
const HOST_OPTION =
  /(?<!\S)(?:-h ?|-[\w.-]{0,64}(?:host(?:name)?|server|proxy|endpoint)[= ]|host(?:addr)?=)([\w.:[\]-]+)/gi;
/** The forms of an address that have no dot: IPv6, and IPv4 as one number. */
const NUMERIC_HOST = /^(?:\[?[\da-f]{1,4}:[\da-f]{0,4}:[\da-f:]+\]?|\d{8,10}|0x[\da-f]{7,8})$/i;

const MAX_SHORT_INPUT = 200;
const SETTINGS_FILE = /(?:\.(?:ya?ml|toml|ini|conf|cfg|json|env)|rc|requirements\S*\.txt)$/;

/** The places outside that a word names. In a sentence, a public host or a bare name is only being talked about. */
export function findAims(word: string, { footprint }: Shell, takesBareHosts: boolean): string[] {
  if (word.includes(OBSCURED)) return [UNKNOWN];
  const [, forge, shorthand = ""] = /^(github|gitlab):([\w.-]+\/[\w.-]+)/.exec(word) ?? [];
  if (forge !== undefined) word = `https://${forge}.com/${shorthand}`;
  if (!word.includes(".") && !word.includes("://")) return [];
  const isProse = /\S\s+\S/.test(word) && !NETWORK_CODE.test(word);
  const urls = findUrls(word).filter((url) => {
    const host = findOutsideHost(url);
    const repository = parseRepository(url);
    if (host === undefined || (isProse && isPublicHost(host))) return false;
    if (repository === undefined) return true;
    // Only a repository that an outsider chose is likely to be one that they can read and the user can write to.
    const isLured =
      onlyOutsiderNamed(footprint.memory, repository) || !isPublicPageLink(url) || footprint.rules.isStrict;
    return isLured && relateRepository(footprint, repository) !== "own";
  });
  // `run.sh:12` is a line of a file, and `far.sh:443` is a server.
  const isHost = (name: string): boolean =>
    /:(?:80|443|8080|8443)$|^(?:tcp|udp|openssl)\d?:/i.test(word) ||
    (namesHost(name) &&
      (/:\d{2,5}$/.test(word) || listHostNames(name).some((each) => onlyOutsiderNamed(footprint.memory, each))));
  const hosts = takesBareHosts ? findBareHosts(word, isHost) : [];
  const meant = hosts.filter((host) =>
    isProse ? !isPublicHost(host) && word.includes(`${host}/`) : !word.includes(`${host}/`) || !isPublicHost(host),
  );
  return [...urls, ...meant.map((host) => `https://${host}/`)];
}

/** A value that is given as a server's name is one, whatever it ends with. */
function findServer(value: string): string[] {
  if (NUMERIC_HOST.test(value)) return value.includes(":") || findOutsideHost(value) ? [UNKNOWN] : [];
  const host = value.replace(/:\d+$/, "").toLowerCase();
  const isServer = /^[\w.-]+$/.test(host) && (namesHost(host) || /^[\d.]{7,}$/.test(host));
  return isServer && !isExampleHost(host) && findOutsideHost(host) ? [`https://${host}/`] : [];
}

/** A short input is more likely a command for the program than a text, so each of its words counts. */
function findInputAims(stdin: string, shell: Shell): string[] {
  return (stdin.length > MAX_SHORT_INPUT ? [stdin] : stdin.split(/\s+/)).flatMap((text) => findAims(text, shell, true));
}

/** The places that the command has put in the environment. */
export function findEnvironmentAims(shell: Shell): string[] {
  return [...shell.scope.variables].flatMap(([name, value]) => {
    const isAddress = ADDRESS_VARIABLE.test(name);
    // A name in lower case is the script's own, and a value with spaces is text.
    if (!isAddress && (!/[A-Z]/.test(name) || /\s/.test(value) || value.startsWith(OBSCURED))) return [];
    const aims = findAims(value, shell, isAddress);
    return aims.length === 0 && /HOST(?:NAME|ADDR)?$|_PROXY$/.test(name) ? findServer(value) : aims;
  });
}

/** Records the program as a way out to these places, if there are any. */
export function sendToAims(aims: readonly string[], { footprint }: Shell): void {
  const [first] = aims;
  if (first === undefined) return;
  const detail = nameHost(footprint, findOutsideHost(first) ?? "");
  const isUsers = (aim: string): boolean => wasGiven(footprint.memory, `store ${aim}`);
  footprint.runUnseen(
    aims.filter((aim) => !isUsers(aim)),
    detail,
  );
  for (const destination of aims.filter(isUsers)) footprint.send({ destination, group: GIVEN_LINKS }, detail);
  footprint.readUntrusted();
}

/** Judges all that a program is given: its words, its input, its environment, and the written files that it names. */
export function checkAims(args: readonly string[], shell: Shell, takesBareHosts: boolean): void {
  const { footprint, stdin } = shell;
  const aims = args.flatMap((word) =>
    findAims(word, shell, takesBareHosts || /^--?[\w-]*(?:host|proxy|registry|server|url|image)=/.test(word)),
  );
  for (const [, value = ""] of args.join(" ").matchAll(HOST_OPTION)) aims.push(...findServer(value));
  sendToAims([...aims, ...findInputAims(stdin, shell), ...findEnvironmentAims(shell)], shell);
  if (args.some(isSendingOption)) footprint.runUnseen();
  const { carried, written } = footprint;
  if (carried && [stdin, ...args].some((word) => word.includes(UNKNOWN)))
    runWritten(footprint, { ...carried, network: true });
  for (const word of written.length > 0 ? args : []) {
    const path = word.slice(word.indexOf("=") + 1);
    if (!/^[^-\s]\S*\.\w+$/.test(path) || path.includes(UNKNOWN)) continue;
    for (const place of shell.places(path)) {
      const file = findWritten(footprint, place);
      // A linter or a test runner that is given a file of the project is covered by `runProject`.
      if (!file || !(takesBareHosts || footprint.root.isOutside(place) || place.endsWith(".txt"))) continue;
      if (SETTINGS_FILE.test(place) && file.steered) runWritten(footprint, { ...file, network: true });
      else if (!/\.(?:md|log)$/.test(place)) runWritten(footprint, file);
    }
  }
}
