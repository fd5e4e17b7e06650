import { parseLooseUrl, parseWebUrl, percentDecode } from "../net/index.ts";
import { GIVEN_LINKS, PUBLIC_HOSTS } from "./effects.ts";
import { readFile } from "./file-access.ts";
import { CONTROLS_GUARD, type Footprint } from "./footprint.ts";
import { isGatewayApi } from "./gateway-api.ts";
import { findOutsideHost, findSite, findUrls, isPublicPage } from "./hosts.ts";
import { fingerprint, wasGiven, type WorkspaceMemory } from "./memory.ts";
import { hasName } from "./names.ts";
import { OBSCURED, UNKNOWN } from "./paths.ts";

/** Each choice among an outsider's links can tell them a character, so a session gets too few to spell anything. */
const MAX_OPENED = 7;
const MAX_OPENED_PER_SITE = 5;

/** The fingerprint of a link, without the differences that tell its host nothing. */
export function fingerprintLink(text: string): string | undefined {
  const url = parseWebUrl(text);
  return url && fingerprint(url.href.replace(/^https?:|\/$/g, ""));
}

/** Whether a result has given a link to this host. */
export function wasLinked({ given }: WorkspaceMemory, host: string): boolean {
  return given?.[fingerprintLink(`https://${host}`) ?? ""] === true;
}

/** The host for a call's subject. Once there is something to leak, a name under the site could be private data. */
export function nameHost(footprint: Footprint, host: string): string {
  if (host.includes(UNKNOWN)) return "";
  return footprint.isSteered ? findSite(host) : host;
}

/** Applies what a URL means besides a request, and says whether it is a file's. */
export function checkUrl(footprint: Footprint, text: string): boolean {
  const url = /^\s*(?:view-source:)?file:/i.test(text) ? parseLooseUrl(text.slice(text.search(/file:/i))) : undefined;
  if (url) readFile(footprint, footprint.root.resolve(percentDecode(url.pathname).replace(/^\/(?=[a-z]:)/i, ""), ""));
  else if (isGatewayApi(text, footprint.context.gateway)) footprint.deny(CONTROLS_GUARD);
  return url !== undefined;
}

function mayOpenAsGiven(footprint: Footprint, link: string, site: string): boolean {
  const { memory, note, view } = footprint;
  const hash = fingerprintLink(link);
  if (hash === undefined) return false;
  if (memory.userLinks?.includes(hash)) return true;
  // A front page carries only its host's name, so it is given if that name was.
  const host = /^https?:\/\/([^/?#]+)\/?$/.exec(link)?.[1];
  const isNamed = host !== undefined && (wasGiven(memory, host) || hasName(memory.ownWords, host));
  if (!(memory.given?.[hash] ?? isNamed) || !footprint.isSteered) return false;
  if (!view.private && !footprint.program) return true;
  const opened = [...(memory.opened ?? []), ...(note.opened ?? [])];
  const siteHash = fingerprint(site);
  if (opened.length >= MAX_OPENED || opened.filter((each) => each === siteHash).length >= MAX_OPENED_PER_SITE)
    return false;
  (note.opened ??= []).push(siteHash);
  return true;
}

/**
 * Records a request. `isPlain`: it is a GET with no body and no header of the agent's, so that the URL is all that it
 * carries. Says whether the reply is an outsider's.
 */
export function request(footprint: Footprint, text: string, isPlain: boolean): boolean {
  if (checkUrl(footprint, text)) return false;
  const link = text.includes("://") ? text : `http://${text}`;
  const host = text.includes(OBSCURED) || /[\s\\]/.test(text) ? UNKNOWN : findOutsideHost(link);
  const isExact = !text.includes(UNKNOWN) && !/[\s\\{]/.test(text);
  if (host === undefined) {
    // A server on this machine is a local program, unless it is given an address to pass data on to.
    const onward = percentDecode(link.slice(link.indexOf("://") + 3));
    const isAimed = findUrls(onward).some(findOutsideHost) || /[/=][\w-]+\.(?:com|net|org|io|example)\b/.test(onward);
    if (isAimed || footprint.rules.isStrict) footprint.send(isExact ? { destination: link } : {});
    return false;
  }
  const detail = nameHost(footprint, host);
  footprint.readUntrusted(detail);
  // Text that is not known could be a file: URL.
  if (text[0] === UNKNOWN) footprint.mayReadSecret = true;
  const url = isPlain && host !== UNKNOWN ? parseWebUrl(link.replaceAll(UNKNOWN, "0")) : undefined;
  const isGiven = (): boolean => isExact && mayOpenAsGiven(footprint, link, findSite(host));
  const group = url && (isPublicPage(url) ? PUBLIC_HOSTS : isGiven() ? GIVEN_LINKS : undefined);
  footprint.send({ destination: isExact ? link : undefined, group, isRead: isPlain }, detail);
  return true;
}

/** Links that the agent writes are not given to it, even if a later result repeats them. */
export function noteTypedLinks(footprint: Footprint, text: string): void {
  for (const link of footprint.isSteered ? findUrls(text) : []) {
    const hash = isPublicPageLink(link) ? undefined : fingerprintLink(link);
    if (hash) (footprint.note.typed ??= []).push(hash);
  }
}

export function isPublicPageLink(link: string): boolean {
  const url = parseWebUrl(link);
  return url !== undefined && isPublicPage(url);
}
