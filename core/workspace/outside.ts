import { UNKNOWN, fromHome, type Root } from "./paths.ts";

/** What `mktemp` gives. Nothing is there that the session did not put there. */
export const FRESH_TEMPORARY = "/tmp/tmp.XXXXXXXXXX";
export const RUNNER_TEMPORARY = "/home/runner/work/_temp";

/** The readers of a repository see what a job writes to this file. */
export const STEP_SUMMARY = `${RUNNER_TEMPORARY}/GITHUB_STEP_SUMMARY`;

const TEMPORARY =
  /^(?:\/(?:tmp|var\/tmp|var\/folders|dev\/shm)|.*\/_temp|~\/appdata\/local\/temp|c:\/(?:windows\/)?te?mp)\/./;
const MAX_PATH_LENGTH = 512;

/** Installed software and the system's description of the machine, which anyone can have. */
const INSTALLED =
  /^(?:\/(?:usr(?!\/local\/(?:etc|var))|s?bin|lib\w*|opt\/homebrew(?!\/(?:etc|var))|opt\/hostedtoolcache|nix\/store|snap|sys|Applications|System|Library\/(?:Developer|Frameworks)|home\/linuxbrew)|[a-z]:\/(?:program files[^/]*|windows\/system32(?!\/config))|\/etc\/\w+-release|\/proc\/(?:cpuinfo|meminfo|version|loadavg|modules))(?:\/|$)/;
const PACKAGES =
  /^~\/(?:\.cargo\/(?:registry|git|bin)|\.rustup|go\/(?:pkg|bin)|\.m2\/repository|\.gradle\/caches|\.nuget\/packages|\.ivy2\/cache|\.hex\/packages|\.gem\/ruby|Library\/Developer\/Xcode\/DerivedData\/[\w-]+\/SourcePackages|\.(?:npm\/_npx|nvm|bun\/(?:install|bin)|pyenv|rbenv|asdf|sdkman|deno|pub-cache|vscode\/extensions)|\.local\/(?:bin|lib|share\/(?:mise|pnpm|uv|pipx))|(?:\.cache|Library\/Caches)\/(?:go-build|golangci-lint|pip|uv|pre-commit|ms-playwright|node|yarn|pnpm|bazel|mise|opencode))(?:\/|$)|\/(?:node_modules|(?:site|dist)-packages|lib\/ruby\/gems)(?:\/|$)/;
/** The instructions, skills and plans that an agent's host keeps for it, and output that was too long to show. */
const AGENT_FILES =
  /^~\/(?:\.(?:claude|codex|gemini|agents|cursor|copilot|config\/opencode)\/(?:[a-z]+\.md$|(?:hooks|settings)\.json$|(?:plans|(?:[\w-]+\/)?[\w-]*skills[\w-]*|plugins|commands|agents|rules|prompts|todos|tasks|session-state)(?:\/|$))|\.local\/share\/opencode\/tool-output\/[\w.-]+$|\.gemini\/tmp\/[\w.-]+\/(?:tool[\w-]*|plans)\/)|^\/tmp\/(?:[\w-]*copilot-tool-output-[\w.-]+$|tmp\.\w{6,}(?:\/|$))|^\/var\/folders\/.*\/T\/tmp\.\w{6,}(?:\/|$)/i;
/** Claude Code and Cursor keep a project's notes and a session's output in a folder named after the workspace's path. */
const PROJECT_FILES =
  /^(?:~\/\.(?:claude|cursor)\/projects|(?:\/tmp|~\/appdata\/local\/temp)\/claude[\w-]*)\/([\w.-]+)\/(?:[\w-]+\/)?(?:memory|tool-results|subagents|workflows|tasks|scratchpad|terminals|agent-tools)(?:\/|$)/;
/** A wildcard that could give `..`. */
const CLIMBS = /\/\.[*?[][^/]*\//;
const WORKTREES = /[/._-]+(?:(?:claude|codex|cursor)\/)?worktrees?\/.*/;

/** Whether a resolved path names one file or folder in a place for temporary files. */
export function isTemporary(path: string): boolean {
  return (
    path.length <= MAX_PATH_LENGTH && TEMPORARY.test(fromHome(path)) && !/[*?[]/.test(path) && !path.includes(UNKNOWN)
  );
}

export function isInstalled(path: string): boolean {
  return !path.includes(UNKNOWN) && !CLIMBS.test(path) && (INSTALLED.test(path) || PACKAGES.test(fromHome(path)));
}

function toSlug(path: string): string {
  return path
    .toLowerCase()
    .replaceAll(/[^a-z\d]+/g, "-")
    .replace(/^-/, "");
}

/** The main checkout, if this path is in one of the usual places for its worktrees, such as `shop.worktrees/fix`. */
function findCheckout(path: string): string {
  return path.replace(WORKTREES, "");
}

function isWorktree(path: string, workspace: string): boolean {
  const checkout = findCheckout(workspace);
  // A folder such as ~/worktrees holds those of many projects.
  if (!/^~\/./.test(fromHome(checkout)) && checkout !== workspace) return false;
  if (findCheckout(path) === checkout || `${path}/`.startsWith(`${checkout}/`)) return true;
  return new RegExp(`/\\.?worktrees/(?:\\w+/)?${toSlug(checkout.slice(checkout.lastIndexOf("/")))}(?:/|$)`, "i").test(
    path,
  );
}

/** Whether a resolved path outside the workspace holds what work in it needs, and is no more private than its files. */
export function servesWorkspace(path: string, root: Root): boolean {
  if (path.includes(UNKNOWN) || CLIMBS.test(path) || path.length > MAX_PATH_LENGTH) return false;
  const place = fromHome(path);
  // A screenshot that the user pasted, or that a browser took.
  const isScreenshot = /\.(?:png|jpe?g)$/.test(path) && isTemporary(path);
  if (isInstalled(path) || AGENT_FILES.test(place) || isScreenshot) return true;
  const project = PROJECT_FILES.exec(place)?.[1];
  if (root.path === undefined) return project !== undefined;
  if (project === undefined) return isWorktree(path, root.path);
  // Notes are kept under the main checkout's name, and a session may have moved to a folder below where it began.
  const isOutput = !place.includes("/memory");
  return isOutput || `${toSlug(root.path)}-`.startsWith(`${toSlug(project)}-`);
}

/** Where people keep their papers, and perhaps some projects too. */
const PERSONAL_FOLDER = /^(?:documents|desktop|downloads|onedrive|dropbox)$/i;

/**
 * The names that a user might call the project by, if a path is in one that is kept in the same tree as the workspace:
 * `lib` and `widgets` for `~/code/lib/widgets/a.ts` beside `~/code/shop`.
 */
export function listNeighbourNames(path: string, root: Root): string[] {
  const [home, ...folders] = fromHome(path).split("/");
  const [ownHome, ...own] = fromHome(root.path ?? "").split("/");
  const shared = folders.findIndex((name, at) => name !== own[at]);
  if (home !== "~" || ownHome !== "~" || shared < 1 || PERSONAL_FOLDER.test(folders[shared - 1] ?? "")) return [];
  return folders.slice(shared, shared + 2).filter((name) => /^\w[\w-]*$/.test(name));
}
