/** Stands in a word or a path for text that is not known until the command runs. */
export const UNKNOWN = "\0";

/** Unknown text that was decoded or downloaded, so that an outsider may have chosen it. */
export const OBSCURED = `${UNKNOWN}\u0002`;

/** The hidden files of a folder that is read whole. */
export const HIDDEN_FILES = ".**";

/** A share on another Windows machine. */
export const NETWORK_SHARE = /^\\\\(?!(?:[?.]|localhost|wsl\$|wsl\.localhost)\\)[\w.@-]+\\/;

const MAX_ALTERNATIVES = 256;
const MAX_BRACES_LENGTH = 4096;

const ABSOLUTE = /^(?:\/|~|[a-z]:\/)/i;
const DRIVE =
  /^(?:(?:\/\/[?.]\/)?([a-z]):|(?:\/mnt|\/cygdrive)?\/([a-z])|\/\/(?:localhost|127\.0\.0\.1)\/([a-z])\$)(?:\/|$)/i;
const UNTIDY = /\/\/|(?:^|\/)\.\.?(?:\/|$)|.\/$/;
const PLAIN = /^(?:\/[\w@-][\w.@-]{0,255}){1,64}$/;
const HOME = /^(?:\/root|(?:[a-z]:)?\/(?:home|users)\/[^/]+)(?=\/|$)/i;
const RUNNER_CHECKOUT = /^(?:\/home\/runner\/work|\/__w)\/([^/_][^/]*)\/\1(?=\/|$)/;
/** Where no project is kept: the system's folders, and a home's settings, documents and loose files. */
const NO_PROJECT =
  /^\/(?:etc|proc|sys|dev|run|var|tmp|usr|private|library)(?:\/|$)|^\/[^/]*$|^\/(?:home|users)$|^~(?:\/(?:[^/]*$|[._*?]|documents\/[^/]*$|downloads\/|desktop\/[^/]*$|library\/|appdata\/)|$|[^/])/i;

export function isAbsolute(path: string): boolean {
  return ABSOLUTE.test(path);
}

/** Windows ignores case, a name's final dots and spaces, and the name of a file's main stream. */
function foldWindowsNames(path: string): string {
  return path
    .toLowerCase()
    .replace("::$data", "")
    .replaceAll(/(?<=[^./ ])[. ]{1,8}(?=\/|$)/g, "");
}

/** One spelling for either slash, for a drive as Git Bash, WSL and Cygwin write it, and for macOS's `/private/tmp`. */
function respell(path: string): string {
  const forward = path.includes("\\") ? path.replaceAll("\\", "/") : path;
  if (forward[0] !== "/" && forward[1] !== ":") return forward;
  const drive = DRIVE.exec(forward);
  if (!drive) return forward.replace(/^\/private(?=\/(?:tmp|var|etc)\b)/, "");
  return foldWindowsNames(`${drive[1] ?? drive[2] ?? drive[3]}:/${forward.slice(drive[0].length)}`);
}

/** Without `.`, doubled slashes or a `..` that can be resolved. The current folder is the empty string. */
function tidy(path: string): string {
  if (!UNTIDY.test(path)) return path;
  const parts: string[] = [];
  for (const part of path.split("/")) {
    const last = parts.at(-1);
    if (part === ".." && last !== undefined && last !== ".." && last !== "~" && !last.includes(UNKNOWN)) parts.pop();
    else if (part !== "" && part !== "." && (part !== ".." || last !== undefined || path[0] !== "/")) parts.push(part);
  }
  return (path.startsWith("/") ? "/" : "") + parts.join("/");
}

/** The workspace, which gives each path one spelling: relative if it is inside, and otherwise absolute. */
export class Root {
  /** Undefined when the session does not say where it ran. */
  readonly path: string | undefined;
  /** The workspace is on a Windows drive. */
  readonly isWindows: boolean;
  readonly #prefix: string | undefined;
  readonly #home: string;

  constructor(workspace: string | undefined) {
    const path = tidy(respell(workspace ?? ""));
    this.path = isAbsolute(path) && path !== "/" ? path : undefined;
    this.isWindows = /^(?:[\\/]{2}\?[\\/])?[a-z]:/i.test(workspace ?? "");
    this.#prefix = this.path && `${this.path}/`;
    this.#home = HOME.exec(path)?.[0] ?? "~";
  }

  /** `from` is a folder that this method gave. */
  resolve(path: string, from: string): string {
    if (path === "") return from;
    // Most paths are a plain name of something in the workspace.
    if (this.#prefix !== undefined && path.startsWith(this.#prefix) && PLAIN.test(path))
      return path.slice(this.#prefix.length);
    const given = this.isWindows ? foldWindowsNames(respell(path)) : respell(path);
    const joined = from === "" || isAbsolute(given) ? given : `${from}/${given}`;
    let full = tidy(joined[0] === "~" ? joined.replace(/^~(?=\/|$)/, this.#home) : joined);
    if (this.path !== undefined && full.startsWith("..")) full = tidy(`${this.path}/${full}`);
    if (!isAbsolute(full)) return full;
    const root = this.path ?? RUNNER_CHECKOUT.exec(full)?.[0];
    const isInside = root !== undefined && full.startsWith(root) && (full[root.length] ?? "/") === "/";
    return isInside ? full.slice(root.length + 1) : full;
  }

  /** Of a resolved path. With no workspace, an absolute path is taken to be inside if a project could be there. */
  isOutside(path: string): boolean {
    if (path === ".." || path.startsWith("../") || path.includes(UNKNOWN)) return true;
    if (!isAbsolute(path)) return false;
    return this.path !== undefined || path.startsWith("/home/runner/") || NO_PROJECT.test(fromHome(path));
  }

  /** Whether a resolved path is the workspace or a folder above it. */
  isWithin(path: string): boolean {
    return /^(?:\/|~|(?:\.\.\/?)*)$/.test(path) || (this.path?.startsWith(`${path}/`) ?? false);
  }

  absolute(path: string): string {
    if (isAbsolute(path)) return path;
    if (path === "") return this.path ?? ".";
    return this.#prefix === undefined ? path : path.startsWith("..") ? tidy(this.#prefix + path) : this.#prefix + path;
  }
}

export function fromHome(path: string): string {
  return path.replace(HOME, "~");
}

/** Whether a resolved path is a folder or lies under it. The workspace, which is the empty string, holds relative paths. */
export function isUnder(path: string, folder: string): boolean {
  if (folder === "") return !isAbsolute(path) && !path.startsWith("..");
  return path.startsWith(folder) && (path[folder.length] ?? "/") === "/";
}

export function baseName(path: string): string {
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return end === 0 ? "" : path.slice(path.lastIndexOf("/", end - 1) + 1, end);
}

function listAlternatives(inner: string): string[] {
  if (inner.includes(",")) return inner.split(",");
  return /^-?\d/.test(inner) ? inner.split("..", 2) : ["?"];
}

/** `a{b,c}` is `ab` and `ac`. A range of numbers gives its ends, and one of letters a wildcard. */
export function expandBraces(text: string): string[] {
  if (!text.includes("{")) return [text];
  if (text.length > MAX_BRACES_LENGTH) return [OBSCURED];
  const todo = [text];
  const expanded = new Set<string>();
  for (const item of todo) {
    if (todo.length > MAX_ALTERNATIVES) return [OBSCURED];
    const braces = [...item.matchAll(/\{([^{}]*)\}/g)].find(([, inner = ""]) => /,|\.\./.test(inner));
    if (!braces) expanded.add(item);
    else {
      const [before, after] = [item.slice(0, braces.index), item.slice(braces.index + braces[0].length)];
      for (const alternative of listAlternatives(braces[1] ?? "")) todo.push(before + alternative + after);
    }
  }
  return [...expanded];
}
