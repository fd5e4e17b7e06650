import { compileGlobs } from "../../core/glob.ts";
import type { Label } from "../../core/labels/label.ts";
import type { PolicyEntry } from "../../core/policies/kinds.ts";

/** How one policy bears on a way out once both other legs are lit. */
export interface Guard {
  /** It judges every such call, whatever the scores, counts and conditions. */
  always: boolean;
  words: string;
}

/** Whether a label names anything that provenance could find vouched for. */
export function canBeVouchedFor({ destinations, targets, typed, shell }: Label): boolean {
  return Boolean(destinations ?? targets ?? typed ?? shell);
}

function covers(globs: unknown, tool: string): boolean {
  return globs === undefined || compileGlobs(globs as string[])(tool);
}

function guardOf(entry: PolicyEntry, tool: string, label: Label): Guard | undefined {
  const { use, name = use, verdict = use === "provenance" || entry.unless ? "ask" : "deny" } = entry;
  const acts = `${name} ${verdict === "ask" ? "asks" : "denies"}`;
  const sometimes = (when: string): Guard => ({ always: false, words: `${acts} ${when}` });
  const always = (canPass: boolean): Guard => ({ always: true, words: canPass ? `${acts} unless vouched for` : acts });
  switch (use) {
    case "trifecta":
      if (verdict === "allow") return undefined;
      // A target alone does not say who will read it.
      return always(entry.unless !== undefined && canBeVouchedFor({ ...label, targets: undefined }));
    case "provenance":
      return always(canBeVouchedFor(label));
    case "risk":
      return covers(entry.guards, tool) ? sometimes("once its score is reached") : undefined;
    case "limit":
      return covers(entry.tools, tool) ? sometimes("past its limit") : undefined;
    case "intent":
      return sometimes("outside the session's intent");
    case "rule":
      return sometimes("if its condition holds");
    default:
      return undefined;
  }
}

export function guardsOf(entries: readonly PolicyEntry[], tool: string, label: Label): Guard[] {
  if (label.deny !== undefined) return [{ always: true, words: "its label denies" }];
  return entries.flatMap((entry) => guardOf(entry, tool, label) ?? []);
}
