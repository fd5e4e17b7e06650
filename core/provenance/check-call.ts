import { valuesAt } from "../json.ts";
import type { Call } from "../labels/call.ts";
import { destinationsAt, findCallLinks, isHomePageOf, parseArgumentPath, splitPaths } from "../labels/destinations.ts";
import { findLookAlike } from "../labels/look-alikes.ts";
import { parseDestinations, type Destination } from "../net/index.ts";
import { onlyOpens } from "./lookups.ts";
import { interpretLeaf, listLeaves } from "./values.ts";
import type { Voucher, Vouching } from "./vouching.ts";

/** More than any real call has. Past it, checking each value would take too long. */
export const MAX_VALUES_PER_CALL = 256;

const MAX_LOOSE_VALUE_LENGTH = 256;

/** What a value does in a call. A `site` is a bare domain in its text. */
export type Role = "destination" | "target" | "typed" | "link" | "site";

export interface CheckedValue {
  role: Role;
  argument: string;
  value: Destination;
  /** `reader`: nobody else vouched for it, but `readers` let it read all that the session has read. */
  voucher?: Voucher | { by: "reader" };
}

/** Why a call's values cannot be checked at all. */
export type Unchecked = "undeclared" | "hidden" | "missing" | "too many";

/** Whether provenance has anything to ask of a call. */
export function isAction({ legs, label, checkedArguments }: Call): boolean {
  return (legs.outbound && !checkedArguments) || label.targets !== undefined || label.typed !== undefined;
}

function listNamed({ args }: Call, role: Role, names: readonly string[] = []): CheckedValue[] {
  const listed: CheckedValue[] = [];
  for (const argument of names) {
    const values = valuesAt(args, parseArgumentPath(argument));
    for (const text of listLeaves(values.map((value) => (typeof value === "boolean" ? String(value) : value))))
      listed.push({ role, argument, value: { kind: "name", text } });
  }
  return listed;
}

function listDestinations({ args, label, reaches = [] }: Call): CheckedValue[] {
  const role = "destination";
  const listed: CheckedValue[] = [];
  for (const argument of label.destinations ?? [])
    for (const value of destinationsAt(args, [argument])) listed.push({ role, argument, value });
  for (const text of reaches)
    for (const value of parseDestinations(text)) listed.push({ role, argument: "command", value });
  return listed;
}

function listLinks(call: Call): CheckedValue[] {
  const role = "link";
  if (call.links) return call.links.flatMap(parseDestinations).map((value) => ({ role, argument: "arguments", value }));
  const { links, siteNames } = findCallLinks(call);
  return [
    ...links.map(({ link, key }) => ({ role, argument: key, value: link }) as const),
    ...siteNames.map(({ link, key }) => ({ role: "site", argument: key, value: link }) as const),
  ];
}

function findVoucher(call: Call, { role, value }: CheckedValue, vouching: Vouching): Voucher | undefined {
  if (role !== "target" && role !== "typed")
    return vouching.vouchForDestination(value, role !== "destination" || onlyOpens(call, value));
  for (const reading of interpretLeaf(value.text)) {
    const voucher = role === "typed" ? vouching.vouchForTyped(reading) : vouching.vouchForTarget(reading);
    if (voucher) return voucher;
  }
  return undefined;
}

/** For a call that `checkCall` cannot check: its short values, any of which may say where it goes, and its links. */
export function checkLooseValues(call: Call, vouching: Vouching): CheckedValue[] {
  const short = Object.entries(call.args).flatMap(([argument, given]) =>
    listLeaves(given)
      .filter((text) => text.length <= MAX_LOOSE_VALUE_LENGTH)
      .map((text): CheckedValue => ({ role: "target", argument, value: { kind: "name", text } })),
  );
  return [...listDestinations(call), ...(call.label.destinations?.length ? [] : short), ...listLinks(call)]
    .slice(0, MAX_VALUES_PER_CALL)
    .map((checked) => ({ ...checked, voucher: findVoucher(call, checked, vouching) }));
}

/** Lists each value that says where a call goes or what it acts on, with whoever vouches for it. */
export function checkCall(
  call: Call,
  vouching: Vouching,
  isReader: (destination: Destination) => boolean,
): CheckedValue[] | Unchecked {
  const { label, checkedArguments } = call;
  const declared = splitPaths([...(label.destinations ?? []), ...(label.targets ?? []), ...(label.typed ?? [])]);
  if (call.sendsElsewhere || findLookAlike(call.args, declared)) return "hidden";
  const destinations = listDestinations(call);
  const staysInside = label.destinations?.length === 0 || call.audience !== undefined;
  if (destinations.length === 0 && !label.targets && !label.typed && !staysInside) return "undeclared";

  const targetNames = checkedArguments
    ? label.targets?.filter((name) => !checkedArguments.includes(name))
    : label.targets;
  const [typed, targets] = [listNamed(call, "typed", label.typed), listNamed(call, "target", targetNames)];
  // With the argument left out, the tool may act on everything.
  if ((label.typed?.length && typed.length === 0) || (targetNames?.length && targets.length === 0)) return "missing";
  // A site's name leaks nothing. It matters only as bait, when an attacker's text asked for it to be passed on.
  const links = listLinks(call).filter(
    ({ role, value }) =>
      !destinations.some((to) => isHomePageOf(value, to.value)) && (role === "link" || vouching.isMentioned(value)),
  );
  const values = [...destinations, ...typed, ...targets, ...links];
  if (values.length > MAX_VALUES_PER_CALL) return "too many";
  for (const checked of values) {
    checked.voucher = findVoucher(call, checked, vouching);
    if (!checked.voucher && checked.role === "destination" && isReader(checked.value))
      checked.voucher = { by: "reader" };
  }
  return values;
}
