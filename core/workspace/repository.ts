import type { JsonObject } from "../json.ts";

const GITHUB_IMAGE =
  /<img src="https:\/\/github\.com\/[\w/.-]{1,200}"(?: (?:width|height|alt|style)="[\w :;%-]{0,200}"){0,4} ?\/?>|!\[[\w ]{0,200}\]\(https:\/\/github\.com\/[\w/.-]{1,200}\)/g;

/** Markdown has many ways to tie an image to a URL, so any image beside any outside URL counts. */
export function showsOutsideImage(post: string): boolean {
  const text = post.replaceAll(GITHUB_IMAGE, "");
  return /!\[|<(?:img|source|video)/i.test(text) && /\/\/(?!github\.com\/)|&#|&sol;|\\\//.test(text);
}

/** `name` is `owner/name`, or undefined for the session's own repository. */
export function relationOf(name: string | undefined, { repository }: JsonObject): "own" | "sibling" | "other" {
  if (name === undefined) return "own";
  if (typeof repository !== "string") return "other";
  const [own, other] = [repository.toLowerCase(), name.toLowerCase()];
  if (own === other) return "own";
  return own.split("/")[0] === other.split("/")[0] ? "sibling" : "other";
}

export function isPrivate({ visibility }: JsonObject): boolean {
  return visibility === "private" || visibility === "internal";
}
