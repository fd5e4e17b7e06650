// All that the engine knows of shells, files and repositories is the interface in this file.
import type { Evidence } from "../decision.ts";
import type { CallEvent, ResultEvent } from "../events.ts";
import type { Call } from "../labels/call.ts";
import type { Leg } from "../legs.ts";
import type { Readers } from "../readers/readers.ts";
import type { SessionContext } from "./context.ts";
import type { WorkspaceMemory, WorkspaceNote } from "./memory.ts";
import type { WorkspaceLabel } from "./settings.ts";

/** The group of those who can read the session's own repository. */
export const OWN_REPOSITORY = "repository";
/** The providers of web search and documentation look-ups. */
export const SEARCH = "search";
/** Big code hosts and registries, which show the log of a plain read to nobody who could use it. */
export const PUBLIC_HOSTS = "public-hosts";
/** The host of a link that is opened exactly as it was given, which learns only that it was chosen. */
export const GIVEN_LINKS = "given-links";

/** The members of the team, in a tracker or a wiki that only they can read. */
export const TEAM = "team";
/** Servers on the agent's own machine. */
export const LOCALHOST = "localhost";

/** What a call does through the commands and files in its arguments. It adds to the legs of its label. */
export interface Effects {
  legs: readonly Leg[];
  /** It can move data without returning it, so an empty result proves nothing. */
  opaque: boolean;
  /** The program and sub-command, file or host that it is about. Never another argument. */
  subject?: string;
  /** With the `private` leg: the groups that may read all that it reads. */
  readers?: readonly string[];
  /** With the `private` leg: it reads a place where credentials are kept. */
  secret?: boolean;
  /** Where it sends. Leave out both this and `audience` unless together they are everywhere that it sends. */
  destinations?: readonly string[];
  /** The groups that it sends to. `trifecta` judges a call that has an audience even if it is not `outbound`. */
  audience?: readonly string[];
  /** All that it sends is plain GETs. */
  onlyReadsPages?: boolean;
  /** The only links that count. By default, every link in the arguments does. */
  links?: readonly string[];
  /** Arguments that were checked against the session's context, so that nobody need vouch for them. */
  checkedArguments?: readonly string[];
  /** Why it must not run at all. */
  deny?: string;
  /** What to remember if the call runs. */
  note?: WorkspaceNote;
}

/** What the workspace may know of a session, as it stood before the event. */
export interface WorkspaceView {
  context: SessionContext;
  memory: WorkspaceMemory | undefined;
  isSubAgent: boolean;
  /** The step that lit each leg, and the first that read a credential. */
  untrusted: Evidence | undefined;
  private: Evidence | undefined;
  secret: Evidence | undefined;
  /** Who may read all the private data that the session has seen. */
  readers: Readers | undefined;
}

/** Each method is pure. What one gives as a note is stored, and `remember` later folds it into the session's memory. */
export interface Workspace {
  /** Gives nothing for a tool whose label names no command, file or repository. */
  analyse(label: WorkspaceLabel, call: CallEvent, view: WorkspaceView): Effects | undefined;
  /** `isUsers`: the user wrote the prompt, and not an agent or an outsider. */
  recordPrompt?(text: string, isUsers: boolean, view: WorkspaceView): WorkspaceNote | undefined;
  /** Whether `inspect` needs this call's result. */
  watches?(call: Call): boolean;
  /** `secret`: the result shows a credential. The engine itself looks for one in the result of every private call. */
  inspect?(result: ResultEvent, call: Call, view: WorkspaceView): { note?: WorkspaceNote; secret?: boolean };
}
