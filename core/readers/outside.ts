import type { Outside } from "../decision.ts";
import type { Call } from "../labels/call.ts";
import { destinationsAt, findCallLinks, isHomePageOf, splitPaths } from "../labels/destinations.ts";
import { findLookAlike } from "../labels/look-alikes.ts";
import { type Destination, parseDestinations } from "../net/destination.ts";
import type { IsTrusted } from "../net/trusted.ts";
import type { Recipient } from "./readers.ts";

/** A recipient, with the argument that holds it. */
export interface Reached extends Pick<Outside, "argument" | "link"> {
  recipient: Recipient;
}

/** Everyone that a call is known to reach, apart from those who are trusted. */
export interface Reach {
  untrusted: Reached[];
  /** The call says where it goes, and can reach nobody else. */
  complete: boolean;
}

export function findReach(call: Call, isTrusted: IsTrusted): Reach {
  const { args, label, audience = [], reaches = [], links } = call;
  const { destinations = [] } = label;
  // What the workspace found is somewhere in a shell command, or else in the call as a whole.
  const shells = typeof label.shell === "string" ? [label.shell] : label.shell;
  const argument = shells?.find((name) => name in args) ?? "arguments";
  const places: { recipient: Destination; argument: string }[] = [];
  for (const name of destinations)
    for (const recipient of destinationsAt(args, [name])) places.push({ recipient, argument: name });
  for (const text of reaches) for (const recipient of parseDestinations(text)) places.push({ recipient, argument });

  const outsiders = places.filter(({ recipient }) => !isTrusted(recipient));
  const untrusted: Reached[] = [...outsiders];
  for (const text of audience) {
    if (!isTrusted({ kind: "name", text }))
      untrusted.push({ recipient: { kind: "group", text }, argument: "audience" });
  }
  const linked =
    links?.flatMap(parseDestinations).map((link) => ({ link, key: argument })) ?? findCallLinks(call).links;
  for (const { link, key } of linked) {
    if (isTrusted(link) || outsiders.some(({ recipient }) => isHomePageOf(link, recipient))) continue;
    untrusted.push({ recipient: link, argument: key, link: true });
  }
  const saysWhere = places.length + audience.length > 0 && !call.sendsElsewhere;
  return { untrusted, complete: saysWhere && !findLookAlike(args, splitPaths(destinations)) };
}
