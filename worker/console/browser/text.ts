import type { JsonObject } from "../../../core/json.ts";
import { fieldsOf } from "../fields.ts";
import { describeHidden, HIDDEN, NOT_ASCII } from "../hidden.ts";
import { h } from "./dom.ts";

/** Past this, hidden characters are still named, but not highlighted. */
const MOST_MARKS = 200;
const LONGEST_GLIMPSE = 120;

/** Text that an attacker may have written: whole, isolated from its neighbours, and with nothing hidden in it. */
export function written(text: string, suspect = HIDDEN): HTMLElement {
  const element = h("bdi", { dir: "ltr" });
  let end = 0;
  for (const { 0: run, index } of text.matchAll(suspect)) {
    if (element.childElementCount === MOST_MARKS) break;
    element.append(text.slice(end, index), h("mark", "", describeHidden(run)));
    end = index + run.length;
  }
  element.append(text.slice(end).replaceAll(suspect, describeHidden));
  return element;
}

/** A tool, an id or a destination. */
export function name(text: string): HTMLElement {
  return written(text, NOT_ASCII);
}

/** The start of a text, for a row that opens to show the rest. */
export function glimpse(text: string): HTMLElement {
  return written(text.length > LONGEST_GLIMPSE ? `${text.slice(0, LONGEST_GLIMPSE)}…` : text);
}

export function glimpseOfArguments(args: JsonObject): HTMLElement {
  const values = Object.values(args).slice(0, 4);
  return glimpse(values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join(" · "));
}

export function fieldList(args: JsonObject): HTMLElement {
  const rows = fieldsOf(args).map(({ path, value, isText }) =>
    h("div", "", h("dt", "", name(path)), h("dd", isText ? "" : "json", written(value))),
  );
  return rows.length > 0 ? h("dl", "fields", ...rows) : h("p", "soft", "No arguments.");
}
