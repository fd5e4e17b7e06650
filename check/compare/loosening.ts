import { parse } from "yaml";
import { LEGS, isObject, isStricter, type JsonObject, type PolicyFile, type Verdict } from "../../core/index.ts";
import { fixLineEnds } from "../../core/policy-file/parse.ts";
import { canonicalJson } from "../../core/json.ts";
import { ARGUMENT_KEYS, type Label } from "../../core/labels/label.ts";
import type { Settings } from "../../core/policy-file/schema.ts";

/** Keys of a label or a policy that list what is checked, so that a shorter list checks less. */
const CHECKED_LISTS = new Set<string>([...ARGUMENT_KEYS, "guards", "label_keys"]);
/** Keys that let more through when they are set, or list more. Each has the words for that. */
const PERMISSIONS: Record<string, string> = {
  readers: "its data may go to",
  audience: "it counts as reaching only",
  vouches: "its result vouches for",
  links: "links in its result may be followed:",
  empty: "its result counts as empty when",
  except: "its denial makes an exception for",
  unless: "it passes a call that is",
  observe: "it only observes:",
};
/** Keys that refuse less as they grow, or when they go. */
const CEILINGS = new Set(["max", "repeats", "tokens", "cost", "threshold"]);
/** Keys that refuse something for as long as they are there. */
const REFUSALS = new Set(["deny", "denyWrites"]);
const COSMETIC = new Set(["name", "reason", "use"]);

const toList = (value: unknown): unknown[] => (value === undefined || value === false ? [] : [value].flat());
const without = (list: unknown[], other: unknown[]): unknown[] => list.filter((item) => !other.includes(item));
const quote = (value: unknown): string => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;
const quoteAll = (values: unknown[]): string => values.map(quote).join(", ");

/** What a change of one key loosens. A change whose effect depends on the calls is reported as one that may. */
function describeKey(key: string, before: unknown, after: unknown): string | undefined {
  if (COSMETIC.has(key) || canonicalJson(before) === canonicalJson(after)) return undefined;
  const [gone, added] = [without(toList(before), toList(after)), without(toList(after), toList(before))];
  if (key === "legs" && before && after) return gone.length > 0 ? `it is no longer ${gone.join(" or ")}` : undefined;
  if (key === "verdict") {
    // A missing verdict is `deny` at its strictest, and `ask` at its loosest.
    const isLooser =
      isStricter((before ?? "deny") as Verdict, (after ?? "ask") as Verdict) &&
      !(before === undefined && after === "deny");
    return isLooser ? `its verdict goes from ${quote(before ?? "default")} to ${quote(after ?? "default")}` : undefined;
  }
  if (REFUSALS.has(key)) return after === undefined ? `${quote(key)} is removed` : undefined;
  if (CEILINGS.has(key)) {
    if (after === undefined) return `${quote(key)} is removed`;
    if (before === undefined)
      return key === "threshold" ? `${quote(key)} is set to ${quote(after)}, which may loosen it` : undefined;
    return Number(after) > Number(before)
      ? `${quote(key)} rises from ${Number(before)} to ${Number(after)}`
      : undefined;
  }
  if (Object.hasOwn(PERMISSIONS, key))
    return added.length > 0 ? `now ${PERMISSIONS[key]} ${quoteAll(added)}` : undefined;
  if (CHECKED_LISTS.has(key) && before !== undefined) {
    return gone.length > 0 ? `${quoteAll(gone)} is no longer checked under ${quote(key)}` : undefined;
  }
  if ((key === "typed" || key === "writes" || key === "reads") && before === undefined) return undefined;
  return `${quote(key)} ${after === undefined ? "is removed" : `becomes ${quote(after)}`}, which may loosen it`;
}

function describeEntry(name: string, before: object, after: object): string[] {
  const [old, now] = [before as JsonObject, after as JsonObject];
  const changes = Object.keys({ ...old, ...now }).flatMap((key) => describeKey(key, old[key], now[key]) ?? []);
  return changes.length > 0 ? [`${name}: ${changes.join("; ")}.`] : [];
}

function describeTool(tool: string, old: PolicyFile, now: PolicyFile): string[] {
  const [before, after] = [old, now].map(({ labels }) => labels.findCases(tool)?.map(({ label }) => label));
  const name = `The tool ${quote(tool)}`;
  if (canonicalJson(before) === canonicalJson(after)) return [];
  const unlisted: Label[] = [{ legs: [...LEGS] }];
  const [first, second] = [before ?? unlisted, after ?? unlisted];
  if (!after && !first.some(({ deny }) => deny)) return [];
  if (first.length !== second.length) return [`${name} has other cases, which may loosen it.`];
  return first.flatMap((label, at) =>
    describeEntry(before ? name : `${name}, which had no label`, label, second[at] ?? {}),
  );
}

function describePolicies(old: PolicyFile, now: PolicyFile): string[] {
  const unmatched = now.entries.filter(
    (entry) => !old.entries.some((other) => canonicalJson(other) === canonicalJson(entry)),
  );
  return old.entries.flatMap((entry) => {
    if (now.entries.some((other) => canonicalJson(other) === canonicalJson(entry))) return [];
    const name = `The policy ${quote(entry.name ?? entry.use)}`;
    const sameKind = unmatched.filter(({ use }) => use === entry.use);
    const successor = sameKind.find((other) => other.name === entry.name) ?? sameKind[0];
    if (!successor) return [`${name} is removed.`];
    unmatched.splice(unmatched.indexOf(successor), 1);
    return describeEntry(name, entry, successor);
  });
}

/** What a policy's own files say under one key, without its presets. */
function readWritten<Key extends keyof Settings>(file: PolicyFile, key: Key): NonNullable<Settings[Key]>[] {
  // A file comes before those that it extends, and wins over them.
  return [...file.sources.values()].reverse().flatMap((text) => {
    const value = (parse(fixLineEnds(text), { merge: true }) as Settings | null)?.[key];
    return value ? [value] : [];
  });
}

function describeTable(key: "commands" | "files" | "servers", old: PolicyFile, now: PolicyFile): string[] {
  const [before = {}, after = {}] = [old, now].map(
    (file) => Object.assign({}, ...readWritten(file, key)) as JsonObject,
  );
  const toEntry = (value: unknown): object => (isObject(value) ? value : { names: value });
  return Object.keys({ ...before, ...after }).flatMap((pattern) =>
    describeEntry(`${quote(pattern)} under ${quote(key)}`, toEntry(before[pattern]), toEntry(after[pattern])),
  );
}

/** A sentence for each way in which `now` may let through what `old` refused. Changes that only tighten are left out. */
export function describeLoosening(old: PolicyFile, now: PolicyFile): string[] {
  const [oldPresets = [], newPresets = []] = [old, now].map((file) =>
    readWritten(file, "extends")
      .flat()
      .filter((name) => !/[./\\]/.test(name)),
  );
  const tools = new Set(
    [old, now].flatMap((file) => readWritten(file, "tools").flatMap((table) => Object.keys(table))),
  );
  const trusted = without([...now.labels.trusted], [...old.labels.trusted]);
  // With no policy file, every preset applied.
  const presets = old.sources.size > 0 ? without(newPresets, oldPresets) : [];
  const dropped = now.sources.size > 0 ? without(oldPresets, newPresets) : [];
  // The gateway's settings hold addresses and the names of secrets, so only their keys are named.
  const gateway = Object.keys({ ...old.gateway, ...now.gateway }).filter(
    (key) =>
      key !== "observe" &&
      canonicalJson((old.gateway as JsonObject)[key]) !== canonicalJson((now.gateway as JsonObject)[key]),
  );
  return [
    ...(now.gateway.observe && !old.gateway.observe ? ["The gateway now only observes, and refuses nothing."] : []),
    ...describePolicies(old, now),
    ...(trusted.length > 0 ? [`Private data may now go to ${quoteAll(trusted)}, which is newly trusted.`] : []),
    ...[...tools].flatMap((tool) => describeTool(tool, old, now)),
    ...(["commands", "files", "servers"] as const).flatMap((key) => describeTable(key, old, now)),
    ...(presets.length > 0
      ? [`The tools of the preset ${quoteAll(presets)} no longer count as having all three legs.`]
      : []),
    ...(dropped.length > 0 ? [`What the preset ${quoteAll(dropped)} denied outright is no longer denied.`] : []),
    ...(gateway.length > 0 ? [`Under \`gateway\`, ${quoteAll(gateway)} changed, which may loosen it.`] : []),
  ];
}
