import { isObject, parsePath, sizeOf, valuesAt, type JsonObject } from "../json.ts";
import { memoize } from "../memoize.ts";
import type { Call } from "./call.ts";
import { findLookAlike } from "./look-alikes.ts";
import { findLinks, parseDestinations, type Destination, type FoundLinks, type IsTrusted } from "../net/index.ts";

/** Parsing addresses is slow, and no real argument names this many. */
const MAX_DESTINATIONS_SIZE = 32_768;

export const parseArgumentPath = memoize(parsePath);

/** Parses the argument paths that a label lists. */
export function splitPaths(names: readonly string[]): string[][] {
  return names.map((name) => parseArgumentPath(name));
}

/** A value met where the path goes on, such as `to: "x"` for `to.email`, still says where the call goes. */
function findStrayValues(args: JsonObject, path: string[]): unknown[] {
  return path.slice(1).flatMap((_, end) => valuesAt(args, path.slice(0, end + 1)).filter((value) => !isObject(value)));
}

/** The destinations that the named arguments hold. */
export function destinationsAt(args: JsonObject, names: readonly string[]): Destination[] {
  const found: Destination[] = [];
  for (const path of splitPaths(names)) {
    const values = valuesAt(args, path);
    if (path.length > 1) values.push(...findStrayValues(args, path), args[path.join(".")]);
    if (sizeOf(values) > MAX_DESTINATIONS_SIZE) return [{ kind: "unreadable", text: path.join(".") }];
    for (const value of values) for (const destination of parseDestinations(value)) found.push(destination);
  }
  return found;
}

export function destinationsOf({ args, label, reaches }: Call): Destination[] {
  const declared = label.destinations ? destinationsAt(args, label.destinations) : [];
  return reaches ? [...declared, ...reaches.flatMap(parseDestinations)] : declared;
}

let latest: { call: Call; found: FoundLinks } | undefined;

/** The links in a call's arguments, found once for all policies. The URL that matched the tool's route is not one. */
export function findCallLinks(call: Call): FoundLinks {
  if (latest?.call !== call)
    latest = { call, found: findLinks(call.route ? { ...call.args, url: undefined } : call.args) };
  return latest.found;
}

/** Whether a link is the home page of a recipient's own domain, as in their signature. It holds no data. */
export function isHomePageOf(link: Destination, recipient: Destination): boolean {
  if (link.kind !== "url" || link.path !== "/" || link.port || link.fragment) return false;
  return recipient.kind === "address" && recipient.host === link.host.replace(/^www\./, "");
}

/** Whether the call says where it goes, and every such place and every link that it carries is trusted. */
export function staysInside(call: Call, isTrusted: IsTrusted): boolean {
  const destinations = destinationsOf(call);
  if (destinations.length === 0 || !destinations.every(isTrusted)) return false;
  return (
    !findLookAlike(call.args, splitPaths(call.label.destinations ?? [])) &&
    findCallLinks(call).links.every(({ link }) => isTrusted(link))
  );
}
