import { suggestLegs, listWords } from "../../check/suggest-legs.ts";
import { LEGS, type Leg } from "../../core/index.ts";
import type { Label } from "../../core/labels/label.ts";
import type { Tool } from "./survey.ts";

const hasAny = (words: string): ((name: string) => boolean) => {
  const wanted = new Set(listWords(words));
  return (name) => listWords(name).some((word) => wanted.has(word));
};

const isUrl = hasAny("url uri link href endpoint webhook");
const isMailbox = hasAny("to cc bcc recipient");
const isPlace = hasAny("email address channel iban account phone participant attendee invitee host destination");
const isCargo = hasAny("from sender subject title body text content description query");
const isHandle = hasAny("id ids path filename key");
const isSecret = hasAny("password passphrase pin");
const runsCode = hasAny("command cmd script code sql");
const cannotBeUndone = hasAny("delete remove cancel revoke book reserve");
const alters = hasAny("update edit append patch move rename reschedule close merge assign share");
const grantsAccess = hasAny("add invite share grant assign");
const isPerson = hasAny("user member collaborator guest");
const speaks = hasAny("comment reply post publish message send");
const isMail = hasAny("email mail");
const sendsMail = (action: string): boolean => speaks(action) && isMail(action);

const lastKey = (path: string): string => path.split(".").at(-1) ?? path;

function inferLegs(name: string, tool: Tool): Leg[] {
  const legs = new Set(suggestLegs(name));
  const takes = (fits: (key: string) => boolean): boolean => [...tool.args.keys()].some((path) => fits(lastKey(path)));
  if (takes((key) => listWords(key).length === 1 && runsCode(key))) return [...LEGS];
  const onlySends = legs.size === 1 && legs.has("outbound");
  if (onlySends && tool.returnsData) return [...LEGS];
  if (!onlySends && (tool.openWorld || takes(isUrl))) legs.add("untrusted").add("outbound");
  if (tool.changes) legs.add("outbound");
  return LEGS.filter((leg) => legs.has(leg));
}

/** A copy that no recorded call used is still a way out. It has the shape of the recipient: `cc.email` for `to.email`. */
function listCopies(action: string, path: string): string[] {
  const keys = path.split(".");
  const at = keys.findIndex(
    (key) => key === "to" || key === "recipients" || (sendsMail(action) && (isMailbox(key) || isMail(key))),
  );
  const isCopy = /^b?cc/i.test(keys[at] ?? "");
  return at < 0 || isCopy ? [] : ["cc", "bcc"].map((copy) => keys.with(at, copy).join("."));
}

function inferDestinations(action: string, { args }: Tool): string[] {
  const found = [...args].flatMap(([path, isAddress]) => {
    const key = lastKey(path);
    const isItsId = isHandle(key) && listWords(key)[0] === "email";
    // Whoever is given access receives the data as surely as the recipient of a mail.
    const isRecipient = isMailbox(key) || (grantsAccess(action) && isPerson(key));
    if (isCargo(key) || isItsId || !(isAddress || isUrl(key) || isRecipient || isPlace(key))) return [];
    return [path, ...listCopies(action, path)];
  });
  // An object is no destination, so `to` beside `to.email` would refuse every call.
  return [...new Set(found)].filter((path) => !found.some((other) => other.startsWith(`${path}.`)));
}

/** A label to review. Where it cannot tell, it keeps a leg and names no argument, which refuses more. */
export function suggestLabel(name: string, tool: Tool): Label {
  const legs = inferLegs(name, tool);
  if (!legs.includes("outbound")) return { legs, empty: [...tool.empties].join(" || ") || undefined };

  const action = name.split("__").at(-1) ?? name;
  const paths = [...tool.args.keys()];
  if (paths.some((path) => listWords(path).length === 1 && runsCode(path))) return { legs };
  const destinations = inferDestinations(action, tool);
  const handles = paths.filter((path) => isHandle(lastKey(path)) && !destinations.includes(path));
  const typed = [...paths.filter((path) => isSecret(lastKey(path))), ...(cannotBeUndone(action) ? handles : [])];
  // Not for a reply or a comment: the user may name the thread, and outsiders can still read it.
  const targets = alters(action) && !speaks(action) && !cannotBeUndone(action) ? handles : [];
  const given = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);
  return { legs, destinations: given(destinations), targets: given(targets), typed: given(typed) };
}
