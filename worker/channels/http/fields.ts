import { isObject, type JsonObject } from "../../../core/index.ts";
import { Problem } from "../../problem.ts";
import { describe } from "../uploads.ts";
import type { Field } from "./body.ts";

const DEEPEST_NAME = 32;
const STRUCTURED = /^[^[\].]+(?:\[[^[\]]*\]|\.[^[\].]+)+$/;

/** `ticket[cc][]` and `ticket.cc[0]` both name an item of the list at `ticket.cc`. */
function parseName(name: string, isFlat: boolean): { path: string[]; isItem: boolean } {
  const [first = "", ...rest] = !isFlat && STRUCTURED.test(name) ? name.replaceAll("]", "").split(/[[.]/) : [name];
  const path = [first, ...rest.filter((part) => !/^\d*$/.test(part))];
  if (path.length > DEEPEST_NAME || path.includes("__proto__")) {
    throw new Problem(400, `A field's name nests more than ${DEEPEST_NAME} deep, or uses __proto__.`);
  }
  return { path, isItem: path.length <= rest.length };
}

/** Where a field's value lies among the arguments. */
export interface Place {
  path: string[];
  /** Its place in the list there, if there is a list. */
  nth: number;
}

export interface Nested {
  values: JsonObject;
  /** For each field, in order. */
  places: Place[];
  /** The paths of names that came twice with no sign of being a list. */
  repeated: string[][];
  /** Some name is both a value and a group, as in `facet=true&facet.field=a`, so all are taken as they are written. */
  isFlat: boolean;
}

/** The fields of a query or form as arguments. A name that comes again makes a list, so no value hides another. */
export function nest(fields: readonly Field[], isFlat = false): Nested {
  const nested: Nested = { values: {}, places: [], repeated: [], isFlat };
  const groups = new Set<unknown>();
  for (const [name, given] of fields) {
    const { path, isItem } = parseName(name, isFlat);
    const value = typeof given === "string" ? given : describe(given);
    let holder = nested.values;
    for (const key of path.slice(0, -1)) {
      if (!Object.hasOwn(holder, key)) groups.add((holder[key] = {}));
      if (!groups.has(holder[key])) return nest(fields, true);
      holder = holder[key] as JsonObject;
    }
    const key = path.at(-1) as string;
    const known = Object.hasOwn(holder, key) ? holder[key] : undefined;
    if (groups.has(known)) return nest(fields, true);
    let nth = 0;
    if (known === undefined) holder[key] = isItem ? [value] : value;
    else if (Array.isArray(known)) nth = known.push(value) - 1;
    else [holder[key], nth] = [[known, value], 1];
    if (nth === 1 && !isItem) nested.repeated.push(path);
    nested.places.push({ path, nth });
  }
  return nested;
}

export function valueAt(values: JsonObject, { path, nth }: Place): unknown {
  const value = path.reduce<unknown>((holder, key) => (isObject(holder) ? holder[key] : undefined), values);
  return Array.isArray(value) ? value[nth] : value;
}
