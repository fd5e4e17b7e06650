import { printableName } from "../../core/escape.ts";
import type { JsonObject, PolicyFile, ResultEvent, Step } from "../../core/index.ts";
import { parsePath, valuesAt } from "../../core/json.ts";
import { ARGUMENT_KEYS, type Label } from "../../core/labels/label.ts";
import { parseResult } from "../../core/provenance/index.ts";
import { isNobody } from "../../core/readers/readers.ts";
import { count } from "../reports/wording.ts";

const MAX_OPEN_CALLS = 10_000;

const COVERED_KEYS = [...ARGUMENT_KEYS, "directory"] as const;

interface Usage {
  /** How the policy file spells the label's place. */
  name: string;
  calls: number;
  /** Results that had content, and were no error. */
  results: number;
  /** Each key, or key and path, that has not matched yet. */
  unmatched: Set<string>;
}

const pathsUnder = (label: Label, key: (typeof COVERED_KEYS)[number] | "vouches"): string[] =>
  [label[key] ?? []].flat().filter((path): path is string => typeof path === "string" && path !== ".");

const hasValueAt = (value: unknown, path: string): boolean =>
  valuesAt(value, parsePath(path)).some((found) => found != null);

function listKeys(label: Label): Set<string> {
  const withPaths = [...COVERED_KEYS, "vouches" as const].flatMap((key) =>
    pathsUnder(label, key).map((path) => `${key}: ${path}`),
  );
  return new Set([...withPaths, ...(["readers", "empty"] as const).filter((key) => label[key])]);
}

/** Watches a replay, to find the keys of the user's own labels that match nothing and so fail in silence. */
export class LabelCoverage {
  readonly #usage = new Map<Label, Usage>();
  readonly #open = new Map<string, Label>();

  constructor({ labels }: PolicyFile) {
    for (const [tool, cases] of labels.tools) {
      for (const [nth, { label, isPreset }] of cases.entries()) {
        const name = `tools.${printableName(tool)}${cases.length > 1 ? `[${nth}]` : ""}`;
        if (!isPreset) this.#usage.set(label, { name, calls: 0, results: 0, unmatched: listKeys(label) });
      }
    }
  }

  readonly record = ({ event, change }: Step): void => {
    if (change.type === "call") {
      if (this.#open.size === MAX_OPEN_CALLS) this.#open.clear();
      this.#open.set(`${event.session} ${change.call.id}`, change.call.label);
      this.#recordCall(change.call.label, change.call.args);
    } else if (change.type === "result" && event.type === "result") {
      const key = `${event.session} ${event.call}`;
      const label = this.#open.get(key);
      this.#open.delete(key);
      const usage = label && this.#usage.get(label);
      if (!usage) return;
      if (change.facts.emptyBy !== undefined) usage.unmatched.delete("empty");
      if (change.facts.readers && !isNobody(change.facts.readers)) usage.unmatched.delete("readers");
      this.#recordResult(label, usage, event);
    }
  };

  /** One line for each label that no call had, and for each key that never matched. */
  unmatched(): string[] {
    return [...this.#usage].flatMap(([label, { name, calls, results, unmatched }]) => {
      if (calls === 0) return `${name}: ${label.when ? "`when` held for no call" : "no call had this label"}`;
      return Array.from(unmatched, (key) => {
        const isOfResult = /^(?:vouches|readers|empty)/.test(key);
        const tried = isOfResult ? `${count(results, "result")} with content` : count(calls, "call");
        return `${name}: \`${key}\` never matched, in ${tried}`;
      });
    });
  }

  #recordCall(label: Label, args: JsonObject): void {
    const usage = this.#usage.get(label);
    if (!usage) return;
    usage.calls++;
    for (const key of COVERED_KEYS) {
      for (const path of pathsUnder(label, key)) if (hasValueAt(args, path)) usage.unmatched.delete(`${key}: ${path}`);
    }
  }

  #recordResult(label: Label, usage: Usage, { content, error }: ResultEvent): void {
    if (content === undefined || error) return;
    usage.results++;
    const paths = pathsUnder(label, "vouches").filter((path) => usage.unmatched.has(`vouches: ${path}`));
    const fields = paths.length > 0 && parseResult(content);
    for (const path of paths) if (hasValueAt(fields, path)) usage.unmatched.delete(`vouches: ${path}`);
  }
}
