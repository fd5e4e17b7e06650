import { OWN_REPOSITORY } from "./effects.ts";
import type { Footprint } from "./footprint.ts";
import { hasName } from "./names.ts";
import { OBSCURED, fromHome } from "./paths.ts";

const GITHUB_IMAGE =
  /<img src="https:\/\/github\.com\/[\w/.-]{1,200}"(?: (?:width|height|alt|style)="[\w :;%-]{0,200}"){0,4} ?\/?>|!\[[\w ]{0,200}\]\(https:\/\/github\.com\/[\w/.-]{1,200}\)/g;
/** A badge is drawn from its own address, by a host that shows its log to nobody. */
const BADGE =
  /!\[[\w .-]{0,200}\]\(https:\/\/img\.shields\.io\/badge\/(?!dynamic)[\w%-][\w.%-]{0,200}(?:\?[\w=&-]{0,200})?\)/g;
const NAME = /^[\w.-]+\/[\w.-]+$/;

/** `owner/name`, or undefined for the session's own repository. Any other text stands for one that is not known. */
export type RepositoryName = string | undefined;

/** `likely`: it has the workspace's name, as an outsider's fork would too. `sibling`: it has the same owner. */
type Relation = "own" | "likely" | "sibling" | "other";

/** Markdown has many ways to tie an image to a URL, so any image beside any outside URL counts. */
export function findImageParts(post: string): { image: boolean; link: boolean } {
  const text = post.replaceAll(GITHUB_IMAGE, "").replaceAll(BADGE, "");
  return {
    image: /!\[|<(?:img|source|video)/i.test(text),
    link: /https?:(?!\/\/)|\/\/(?!github\.com\/)\S|&#|&sol;|\\\//.test(text),
  };
}

/** `owner/name`, if the text is the address of a repository on GitHub. */
export function parseRepository(url: string): string | undefined {
  return /^(?:(?:https:\/\/|ssh:\/\/git@)?github\.com\/|git@github\.com:)([\w.-]+\/[\w.-]+?)(?:\.git)?(?:[/#]|$)/.exec(
    url,
  )?.[1];
}

const dropDashes = (name: string): string => name.replaceAll(/[-_]/g, "");

/** The workspace's folder and those above it. Those that lead to the home folder say nothing of the project. */
function listFolders({ root }: Footprint): string[] {
  return fromHome(root.path ?? "")
    .toLowerCase()
    .split("/");
}

/** Whether a program, a module or a repository is named after the workspace, or a folder above it. */
export function isProjectName(footprint: Footprint, name: string): boolean {
  return name !== "" && listFolders(footprint).map(dropDashes).includes(dropDashes(name.toLowerCase()));
}

export function relateRepository(footprint: Footprint, given: RepositoryName): Relation {
  if (given === undefined) return "own";
  const { context, memory } = footprint;
  const name = given.toLowerCase();
  const [owner = "", project = ""] = name.split("/");
  // `visibility` describes only the repository that the context names.
  const learnt = context.repository && context.visibility ? [] : (memory.repositories ?? []);
  const known = context.repository ? [context.repository.toLowerCase(), ...learnt] : learnt;
  // A name is a guess, so it counts only until the session shows the real address.
  const own = known.length > 0 ? known : (memory.namesakes ?? []);
  if (own.includes(name)) return "own";
  const isNamesake = NAME.test(name) && isProjectName(footprint, project);
  if (known.length > 0 || !isNamesake) return own.some((each) => each.startsWith(`${owner}/`)) ? "sibling" : "other";
  // An outsider's fork has the same name, so the owner counts only if no untrusted text has named it.
  if (!listFolders(footprint).includes(owner) && hasName(memory.outsiderWords, owner)) return "likely";
  footprint.note.namesakes = [name];
  return "own";
}

export function readRepositoryFiles(footprint: Footprint, name: RepositoryName): void {
  const relation = relateRepository(footprint, name);
  if (relation !== "own") footprint.readUntrusted();
  if (relation === "own" || relation === "likely") footprint.readRepository();
  else footprint.readPrivate("other files");
}

/** `isOutsiders`: it shows text that anyone may have written, and not only numbers and states. */
export function readDiscussion(footprint: Footprint, name: RepositoryName, isOutsiders = true): void {
  const relation = relateRepository(footprint, name);
  const { repository, visibility, gateway } = footprint.context;
  if (isOutsiders) footprint.readUntrusted();
  // Nothing in a call says that another owner's repository is public. But the Action, which states `visibility`, runs
  // with a token that opens no such private one, and a session with no repository has no other.
  const isJob = visibility !== undefined && gateway === undefined;
  const hasRepository = footprint.program !== "" || (repository ?? footprint.root.path) !== undefined;
  const isForeign = relation === "sibling" || (relation === "other" && hasRepository && !isJob);
  if (isForeign && isOutsiders) footprint.readPrivate("other files");
  else if (relation === "own" && visibility !== undefined && visibility !== "public")
    footprint.readPrivate("repository");
}

/** `texts` are what is posted: an image in one is fetched from its host, whoever may read the post. */
export function postTo(footprint: Footprint, name: RepositoryName, texts: readonly string[]): void {
  if (relateRepository(footprint, name) !== "own")
    return footprint.send(NAME.test(name ?? "") ? { destination: `https://github.com/${name}` } : {});
  const post = texts.join("\n");
  const { image, link } = findImageParts(post);
  const { carried } = footprint;
  const isObscured = post.includes(OBSCURED) || carried?.hidden === true;
  const showsImage = (image || carried?.image) && (link || carried?.link || post.includes("](\0"));
  footprint.send(showsImage || isObscured ? {} : { group: OWN_REPOSITORY });
}
