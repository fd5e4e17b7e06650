import type { JsonObject } from "../json.ts";
import type { Leg } from "../legs.ts";
import type { Access, LabelsOf } from "./files.ts";
import { decodedPath, isGatewayApi, toUrl } from "./gateway-api.ts";
import { UNKNOWN, type Root } from "./paths.ts";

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
}

export const TOUCHES_KEYS = "The call touches Trifence's keys, which no agent may do.";
export const CONTROLS_GUARD = "The call would control Trifence itself, which no agent may do.";

const DEVICE = /^\/dev\/(?:null|zero|u?random|tty|std(?:in|out|err)|fd\/\d+)(?:\/\.\*\*)?$/;
const PATH_OR_URL = /[\p{L}\p{N}_.~/:@%+[\]-]+/gu;
const PATCHED_FILE = /^[ \t]*(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to):|\+\+\+ |--- )(.+)$/gm;
const LONGEST_MENTION = 512;

const GITHUB_IMAGE =
  /<img src="https:\/\/github\.com\/[\w/.-]{1,200}"(?: (?:width|height|alt|style)="[\w :;%-]{0,200}"){0,4} ?\/?>|!\[[\w ]{0,200}\]\(https:\/\/github\.com\/[\w/.-]{1,200}\)/g;

/** Markdown has many ways to tie an image to a URL, so any image beside any outside URL counts. */
function showsOutsideImage(post: string): boolean {
  const text = post.replaceAll(GITHUB_IMAGE, "");
  return /!\[|<(?:img|source|video)/i.test(text) && /\/\/(?!github\.com\/)|&#|&sol;|\\\//.test(text);
}

/** Collects what one call reads, changes and sends. */
export class Footprint {
  readonly root: Root;
  readonly vars: JsonObject;
  readonly #labelsOf: LabelsOf;
  readonly #destinations: string[] = [];
  #untrusted = false;
  #secret = false;
  #readsRepository = false;
  #printsRepository = false;
  #sendsAnywhere = false;
  #postsHome = false;
  #denial: string | undefined;

  constructor(labelsOf: LabelsOf, root: Root, vars: JsonObject) {
    this.#labelsOf = labelsOf;
    this.root = root;
    this.vars = vars;
  }

  light(...legs: readonly Leg[]): void {
    for (const leg of legs) {
      if (leg === "untrusted") this.#untrusted = true;
      else if (leg === "private") this.#secret = true;
      else this.#sendsAnywhere = true;
    }
  }

  deny(reason: string | undefined): void {
    this.#denial ??= reason;
  }

  sendTo(destination: string): void {
    this.#destinations.push(destination);
  }

  /** Applies the labels of a resolved path, and says whether one of them gave its legs. */
  touch(path: string, access: Access): boolean {
    let labelled = false;
    for (const { legs, deny, denyWrites } of this.#labelsOf(path, access, this.root)) {
      this.deny(access === "write" ? (deny ?? denyWrites) : deny);
      if (!legs) continue;
      labelled = true;
      if (access === "read") this.light(...legs.filter((leg) => leg !== "outbound"));
      else if (legs.includes("outbound")) this.light(...legs);
    }
    return labelled;
  }

  read(path: string): void {
    if (DEVICE.test(path) || (this.touch(path, "read") && !path.includes(UNKNOWN))) return;
    if (this.root.isOutside(path)) this.light("private");
    else this.readFilesOf(undefined);
  }

  /** Changes the files that a unified diff, or a patch in Codex's form, names. */
  patch(text: string, from: string): void {
    for (const [, name = ""] of text.matchAll(PATCHED_FILE)) {
      const path = (name.trim().split("\t")[0] ?? "").replace(/^[ab]\//, "");
      this.touch(this.root.resolve(path, from), "write");
    }
  }

  /** Checks a URL that the call opens. A `file:` URL is a read. */
  open(text: string): void {
    const url = /^\s*file:/i.test(text) ? toUrl(text.trim()) : undefined;
    if (url) this.read(this.root.resolve(decodedPath(url), ""));
    else if (isGatewayApi(text, this.vars.gateway)) this.deny(CONTROLS_GUARD);
  }

  /** Text handed to a program whose ways are not known, which may do anything to what the text names. */
  mention(text: string, from: string): void {
    for (const [word] of text.matchAll(PATH_OR_URL)) {
      if (word.length > LONGEST_MENTION) continue;
      if (/\/(?:v1|console)/i.test(word)) this.open(word);
      const path = this.root.resolve(word.replaceAll(/[[\]]/g, "").replace(/^@|^[\w-]*:/, ""), from);
      for (const { legs, deny, denyWrites } of this.#labelsOf(path, "write", this.root)) {
        this.deny(deny ?? denyWrites);
        if (legs?.includes("private")) this.light("private");
      }
    }
  }

  /** `name` is `owner/name`, or undefined for the session's own repository. */
  #relationOf(name: string | undefined): "own" | "sibling" | "foreign" | "unknown" {
    if (name === undefined) return "own";
    if (typeof this.vars.repository !== "string") return "unknown";
    const [own, other] = [this.vars.repository.toLowerCase(), name.toLowerCase()];
    if (own === other) return "own";
    return own.split("/")[0] === other.split("/")[0] ? "sibling" : "foreign";
  }

  get #isPrivate(): boolean {
    return this.vars.visibility === "private" || this.vars.visibility === "internal";
  }

  readFilesOf(repository: string | undefined): void {
    if (this.#relationOf(repository) !== "own") return this.light("private", "untrusted");
    if (this.vars.visibility !== "public") this.#readsRepository = true;
    this.printRepository();
  }

  /** Local git shows the repository's contents. That is private only if the same command also sends. */
  printRepository(): void {
    this.#printsRepository = true;
    if (this.vars.fork === true || this.vars.fork === "true") this.light("untrusted");
  }

  readDiscussionOf(repository: string | undefined): void {
    const relation = this.#relationOf(repository);
    this.light("untrusted");
    if (relation === "sibling") this.light("private");
    else if (relation === "own" && this.#isPrivate) this.#readsRepository = true;
  }

  /** `texts` are what is posted: an image in one is fetched from its host, whoever may read the post. */
  postTo(repository: string | undefined, texts: readonly string[]): void {
    const isHome = this.vars.visibility !== "public" && this.#relationOf(repository) === "own";
    if (isHome && !texts.some(showsOutsideImage)) this.#postsHome = true;
    else this.light("outbound");
  }

  effects(opaque: boolean): Effects {
    const sendsOut = this.#sendsAnywhere || this.#destinations.length > 0;
    const sendsRepository = sendsOut && this.#printsRepository && this.vars.visibility !== "public";
    const legs: Leg[] = [];
    if (this.#untrusted) legs.push("untrusted");
    if (this.#secret || this.#readsRepository || sendsRepository) legs.push("private");
    if (sendsOut || (this.#postsHome && !this.#isPrivate)) legs.push("outbound");
    return {
      legs,
      opaque: opaque || this.#postsHome,
      destinations: sendsOut && !this.#sendsAnywhere && !this.#postsHome ? this.#destinations : undefined,
      deny: this.#denial,
      readsSecret: this.#secret,
      toInsiders: this.#postsHome && !sendsOut,
    };
  }
}
