import { pathsRead } from "../conditions/condition.ts";
import type { CallEvent } from "../events.ts";
import { isObject, parsePath, stringsIn, type JsonObject } from "../json.ts";
import type { Case } from "../labels/labels.ts";
import { parseDestinations } from "../net/index.ts";
import type { PolicyFile } from "../policy-file/policy-file.ts";
import type { ChannelAssessment } from "./assessment.ts";

/** Who gets the mail, a reply to it, or its bounce. `from` is an argument only when the agent chose it. */
export const MAIL_ADDRESS_ARGUMENTS = ["to", "cc", "bcc", "reply_to", "from"];

/** These hold ids that look like addresses, and nothing is ever sent to them. */
const ID_HEADER = /^(?:in-reply-to|references|list-id)$/i;
/** A mail program decodes such a word in a header, so it could hide a link or an address. */
const ENCODED_WORD = /=\?[^?\s]+\?[bq]\?/i;

/** A label that names some of the mail's addresses as destinations is taken to mean all of them. */
function withAllAddresses(found: Case, args: JsonObject): Case {
  const { destinations } = found.label;
  const isLeftOut = (name: string): boolean => !destinations?.some((path) => parsePath(path)[0] === name);
  const missing = MAIL_ADDRESS_ARGUMENTS.filter((name) => args[name] !== undefined && isLeftOut(name));
  if (!destinations || missing.length === 0) return found;
  return { ...found, label: { ...found.label, destinations: [...destinations, ...missing] } };
}

/** Whether a case could take the mail for internal without looking at this one of its addresses. */
function overlooks({ legs, label: { when, audience } }: Case, name: string): boolean {
  if (name === "to") return false;
  if (legs.outbound) return audience !== undefined;
  return !pathsRead(when ? [when] : [], "args").some(([first]) => first === name);
}

/** Addresses in headers such as `List-Unsubscribe`, which a mail program writes to at a click. */
function findHeaderAddresses({ headers }: JsonObject): string[] {
  return Object.entries(isObject(headers) ? headers : {})
    .filter(([name]) => !ID_HEADER.test(name))
    .flatMap(([, value]) => String(value).split(/[\s<>,]+/))
    .filter((word) => word.includes("@"))
    .map((word) => word.replace(/^mailto:([^?]*)(?:\?subject=[^&@]*)?$/i, "$1"));
}

/** A mail through `/emails`. It stays outbound if any part of it can reach an outsider where its label does not look. */
export function assessMail({ tool, args, facts = {} }: CallEvent, { labels }: PolicyFile): ChannelAssessment {
  const cases = labels.findCases(tool) ?? [];
  if (!cases.some(({ legs }) => legs.outbound)) return {};
  const overlooked = MAIL_ADDRESS_ARGUMENTS.filter((name) => cases.some((found) => overlooks(found, name)));
  const unjudged = [...overlooked.flatMap((name) => args[name]), ...findHeaderAddresses(args)];
  const mayLeave =
    facts.oversizedText ||
    facts.activeContent ||
    stringsIn([args.subject, args.names, args.headers]).some((text) => ENCODED_WORD.test(text)) ||
    !unjudged.flatMap(parseDestinations).every(labels.isTrusted);
  return { cases: cases.map((found) => withAllAddresses(found, args)), legs: mayLeave ? ["outbound"] : undefined };
}
