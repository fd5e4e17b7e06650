import type { Leg } from "../legs.ts";

/** What a call does through the commands and files in its arguments. It adds to the legs of its label. */
export interface Effects {
  legs: readonly Leg[];
  /** It can move data without returning it, so an empty result proves nothing. */
  opaque: boolean;
  /** Where it sends. Leave it out unless every destination is known. */
  destinations?: string[];
  /** Why it must not run at all. */
  deny?: string;
  /** It reads private data other than the repository's own. */
  readsSecret: boolean;
  /** All that it sends goes to the session's own repository, whose readers may see its files but no secret. */
  toInsiders: boolean;
  /** All that it sends goes to the session's own repository, which may be public. Nobody else chose that place. */
  staysHome: boolean;
  /** The temporary files that it writes afresh. */
  makes?: string[];
}
