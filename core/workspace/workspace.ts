import type { JsonObject } from "../json.ts";
import type { Leg } from "../legs.ts";
import type { WorkspaceLabel, WorkspaceSettings } from "./settings.ts";

/** What a call does through the commands and files in its arguments. It adds to the legs of its label. */
export interface Effects {
  legs: readonly Leg[];
  /** It can move data without returning it, so an empty result proves nothing. */
  opaque: boolean;
  /** Where it sends. Leave it out unless every destination is known. */
  destinations?: string[];
  /** Why it must not run at all. */
  deny?: string;
}

export type EffectsOf = (label: WorkspaceLabel, args: JsonObject, vars: JsonObject) => Effects | undefined;

/** `files` are the settings of each policy file, those that are extended first. */
export function compileWorkspace(_files: readonly WorkspaceSettings[]): Promise<EffectsOf> {
  return Promise.resolve(() => undefined);
}
