import type { Leg } from "../legs.ts";
import type { SessionContext } from "./context.ts";
import {
  GIVEN_LINKS,
  LOCALHOST,
  OWN_REPOSITORY,
  PUBLIC_HOSTS,
  SEARCH,
  TEAM,
  type Effects,
  type WorkspaceView,
} from "./effects.ts";
import type { FindLabels } from "./files.ts";
import { mergeFiles, type Shows, type WorkspaceMemory, type WorkspaceNote, type WrittenFile } from "./memory.ts";
import { UNKNOWN, fromHome, type Root } from "./paths.ts";

export const TOUCHES_KEYS = "The call touches Trifence's keys, which no agent may do.";
export const CONTROLS_GUARD = "The call would control Trifence itself, which no agent may do.";

/** What stays the same for all the calls of a session. */
export interface Rules {
  context: SessionContext;
  root: Root;
  findLabels: FindLabels;
  /** The policy file's `strict`. */
  isStrict: boolean;
  isKnownProgram: (name: string) => boolean;
}

/** How private the data is that a call reads. Each kind has fewer readers than the one before. */
const PRIVACY = ["none", "repository", "other files", "labelled", "secret"] as const;
type Privacy = (typeof PRIVACY)[number];

const SERVICES = [SEARCH, PUBLIC_HOSTS, GIVEN_LINKS, LOCALHOST];
const READERS: Partial<Record<Privacy, string[]>> = {
  repository: [OWN_REPOSITORY, TEAM, ...SERVICES],
  "other files": SERVICES,
};
const STRICT_READERS: typeof READERS = { repository: [OWN_REPOSITORY] };

/** The subject of a call is that of its weightiest part. */
const WEIGHT = { runs: 0, repository: 1, untrusted: 2, private: 3, secret: 4, posts: 5, sends: 6, denied: 7 };
const MAX_SUBJECT_LENGTH = 120;
const NO_MEMORY: WorkspaceMemory = {};

/** Somewhere that a call sends. With both, the group is enough if it may read all that the session has. */
interface Recipient {
  destination?: string;
  group?: string;
  /** It gets a plain GET, which carries nothing but its URL. */
  isRead?: boolean;
}

/** Collects what one call reads, changes and sends. */
export class Footprint {
  readonly rules: Rules;
  readonly root: Root;
  readonly context: SessionContext;
  readonly view: WorkspaceView;
  readonly memory: WorkspaceMemory;
  /** The program and sub-command that is being judged, if this is a shell command. */
  program = "";
  /** What was noted of the written files that the call has read. Its output may carry all of that. */
  carried: WrittenFile | undefined;
  /** The command reads what may hold a credential. Its result will show whether it does, unless it passes the text on. */
  mayReadSecret = false;
  /** The call has named a secret, or a place outside the workspace. */
  namesPrivatePlace = false;
  /** The command encodes text, writes it to a file, or sends it. */
  passesOn = false;
  /** The shell prints each command with its variables filled in. */
  isTraced = false;
  /** The shell has sent all its later output to a file. */
  divertsOutput = false;
  #withheld: { detail: string | undefined } | null | undefined;
  #note: WorkspaceNote | undefined;
  #recipients: Recipient[] | undefined;
  #untrusted = false;
  #privacy: Privacy = "none";
  #denial: string | undefined;
  #subject = "";
  #weight = -1;

  constructor(rules: Rules, view: WorkspaceView) {
    this.rules = rules;
    this.root = rules.root;
    this.context = rules.context;
    this.view = view;
    this.memory = view.memory ?? NO_MEMORY;
  }

  /** Untrusted text has been read, so the call may be an outsider's idea, and disguised. */
  get isSteered(): boolean {
    return this.view.untrusted !== undefined;
  }

  get note(): WorkspaceNote {
    return (this.#note ??= {});
  }

  /** The records of the files that the session has written, with those of this call last. */
  get written(): readonly WrittenFile[] {
    const [earlier = [], own] = [this.memory.files, this.#note?.files];
    return own ? [...earlier, ...own] : earlier;
  }

  /** `detail` is a file or a host. */
  name(weight: keyof typeof WEIGHT, detail = ""): void {
    if (WEIGHT[weight] <= this.#weight) return;
    this.#weight = WEIGHT[weight];
    detail = fromHome(detail);
    this.#subject = detail && this.program ? `${this.program} ${detail}` : detail || this.program;
  }

  show(what: Shows): void {
    if (!(this.note.shows ??= []).includes(what)) this.note.shows.push(what);
  }

  carry(file: WrittenFile): void {
    this.carried = mergeFiles(this.carried, file);
    if (file.mayHoldSecret) this.mayReadSecret = true;
  }

  deny(reason: string | undefined, detail?: string): void {
    if (reason === undefined) return;
    this.#denial ??= reason;
    this.name("denied", detail);
  }

  readUntrusted(detail?: string): void {
    this.#untrusted = true;
    this.name("untrusted", detail);
  }

  readPrivate(privacy: Privacy, detail?: string): void {
    if (PRIVACY.indexOf(privacy) > PRIVACY.indexOf(this.#privacy)) this.#privacy = privacy;
    this.name(privacy === "secret" || privacy === "repository" ? privacy : "private", detail);
  }

  readSecret(detail?: string): void {
    if (this.#withheld === undefined || this.isTraced) this.readPrivate("secret", detail);
    else this.#withheld = { detail };
  }

  /** Output goes straight to the terminal, past whatever was to capture it. */
  revealUnseen(): void {
    if (this.#withheld) this.readPrivate("secret", this.#withheld.detail);
  }

  /** Runs something that uses a credential without showing it. The credential counts only if it is passed on. */
  useUnseen<T>(action: () => T): T {
    const outer = this.#withheld;
    const files = this.#note?.files?.length;
    this.#withheld = null;
    const result = action();
    const used = this.#withheld as { detail: string | undefined } | null;
    this.#withheld = outer;
    if (used && (this.passesOn || this.#note?.files?.length !== files)) this.readSecret(used.detail);
    return result;
  }

  /** Runs one statement of a script inside a command. If it meets no credential, what it passes on cannot be one. */
  runInnerStatement<T>(action: () => T): T {
    const { passesOn } = this;
    const result = action();
    if (!this.mayReadSecret && !this.#withheld) this.passesOn = passesOn || this.divertsOutput;
    return result;
  }

  /** The credential that `useUnseen` is watching has gone back to the service that issued it, and nowhere else. */
  returnCredential(): void {
    this.#withheld &&= null;
  }

  /** Ends one pipeline of a script. `isKept`: a variable holds what it read, so later commands can still pass that on. */
  endPipeline(isKept: boolean): void {
    if (this.mayReadSecret && this.passesOn && this.isSteered) this.readSecret();
    this.mayReadSecret &&= isKept;
    this.passesOn = this.divertsOutput;
  }

  /** Reads the files of the session's own repository. */
  readRepository(detail?: string): void {
    if (this.context.visibility === "public") this.name("runs", detail);
    else this.readPrivate("repository", detail);
    if (this.context.fork) this.readUntrusted(detail);
  }

  /** With no recipient, it could go anywhere. */
  send(recipient: Recipient = {}, detail?: string): void {
    (this.#recipients ??= []).push(recipient);
    this.passesOn = true;
    this.name(recipient.group ? "posts" : "sends", detail);
  }

  /** Runs code that is not known, or that is aimed at these destinations. It may read whatever it can reach. */
  runUnseen(destinations: readonly string[] = [UNKNOWN], detail?: string): void {
    this.readPrivate("repository");
    for (const destination of destinations) this.send(destination.includes(UNKNOWN) ? {} : { destination }, detail);
  }

  /** The legs that the policy file gives a command or a file. */
  light(legs: readonly Leg[], detail?: string): void {
    if (legs.includes("untrusted")) this.readUntrusted(detail);
    if (legs.includes("private")) this.readPrivate("labelled", detail);
    if (legs.includes("outbound")) this.send({}, detail);
  }

  #addRecipients(effects: Effects, recipients: readonly Recipient[]): void {
    if (recipients.some(({ destination, group }) => !destination && !group)) return;
    const mayRead = (group: string): boolean =>
      (this.view.readers?.groups.includes(group) ?? true) &&
      (this.#privacy === "none" || effects.readers?.includes(group) === true);
    // A group matters only to a session that has something to leak. Otherwise the address says more.
    const isAtStake = this.isSteered && (this.view.private !== undefined || this.#privacy !== "none");
    const groups = new Set<string>();
    const destinations: string[] = [];
    for (const { destination, group = "" } of recipients) {
      if (destination === undefined || (group && isAtStake && mayRead(group))) groups.add(group);
      else destinations.push(destination);
    }
    if (groups.size > 0) effects.audience = [...groups];
    if (destinations.length > 0) effects.destinations = destinations;
    else effects.links = [];
    if (destinations.length > 0 && recipients.every(({ isRead }) => isRead)) effects.onlyReadsPages = true;
  }

  effects(isOpaque: boolean): Effects {
    const recipients = this.#recipients;
    this.endPipeline(false);
    const legs: Leg[] = [];
    const effects: Effects = {
      legs,
      opaque: isOpaque || recipients !== undefined,
      deny: this.#denial,
      note: this.#note,
    };
    if (this.#subject) effects.subject = this.#subject.slice(0, MAX_SUBJECT_LENGTH).replaceAll(/\p{Cc}+/gu, "?");
    if (this.#untrusted) legs.push("untrusted");
    if (this.#privacy !== "none") {
      legs.push("private");
      effects.readers = (this.rules.isStrict ? STRICT_READERS : READERS)[this.#privacy];
      effects.secret = this.#privacy === "secret";
    }
    if (!recipients) return effects;
    this.#addRecipients(effects, recipients);
    const staysHome = recipients.every(({ group }) => group === OWN_REPOSITORY);
    if (staysHome) effects.checkedArguments = ["owner", "repo"];
    const isMembersOnly = this.context.visibility === "private" || this.context.visibility === "internal";
    if (!(staysHome && isMembersOnly)) legs.push("outbound");
    return effects;
  }
}
