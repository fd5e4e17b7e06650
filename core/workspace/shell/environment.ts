import { TOUCHES_KEYS, type Footprint } from "../footprint.ts";
import { RUNNER_TEMPORARY } from "../outside.ts";
import { UNKNOWN } from "../paths.ts";

/** Stands for a name that is not known but is no path or option, such as a branch, a date or a number. */
export const SOME_NAME = "?";
/** Stands for any of the repository's ordinary files. */
export const TRACKED_FILE = "?/?";

const HARMLESS_NAME =
  /^(?:[?$!#-]|USER|LOGNAME|LANG|LC_\w+|TERM|TZ|CI|RANDOM|SECONDS|LINENO|UID|EUID|PPID|OSTYPE|HOSTNAME|COLUMNS|PIPESTATUS|NODE_ENV|PORT|(?:BASH|ZSH)_VERSION|RUNNER_(?:OS|ARCH)|GITHUB_(?:SHA|REF|REF_NAME|HEAD_REF|BASE_REF|RUN_ID|RUN_NUMBER|ACTOR|EVENT_NAME))$/;
const HARMLESS_PATH =
  /^(?:[\d@*_]|SHELL|OLDPWD|\w*PATH|BASH_SOURCE|VIRTUAL_ENV|CONDA_PREFIX|(?:JAVA|CARGO|ANDROID)_HOME|GOROOT|NVM_DIR)$/;

/** Variables that make a program run other code, or send its requests elsewhere. */
const STEERS_PROGRAMS =
  /^(?:PATH|CDPATH|IFS|ENV|HOME|SHELL|ZDOTDIR|GLOBIGNORE|PS[0-4]|PROMPT_COMMAND|BASH\w*|SHELLOPTS|LD_\w+|DYLD_\w+|\w*PAGER|\w*EDITOR|VISUAL|BROWSER|LESS(?:OPEN|CLOSE)|\w*ASKPASS|\w*_PROXY|GIT_(?!AUTHOR_|COMMITTER_|TERMINAL_PROMPT|OPTIONAL_LOCKS|LFS_SKIP)\w+|GH_(?:REPO|HOST|TOKEN|CONFIG_DIR)|GITHUB_TOKEN|XDG_CONFIG_HOME|CURL_HOME|WGETRC|NODE_OPTIONS|PYTHONSTARTUP|PERL5OPT|RUBYOPT|MAKEFLAGS|GOFLAGS|GOPROXY|GOSUMDB|RUSTUP_\w+_(?:SERVER|ROOT)|CARGO_\w+_RUNNER|RUSTC_WRAPPER|TAR_OPTIONS|RIPGREP_CONFIG_PATH|NPM_CONFIG_\w+|\w*_REGISTRY\w*|\w*INDEX_URL)$/i;
const HARMLESS_SETTING =
  /^(?:|cat|true|:|-mod=\w+|-buildvcs=false|(?:--(?:max-old-space-size=\d+|experimental-vm-modules|no-warnings) ?)+)$/;
// oxlint-disable-next-line no-control-regex
const USUAL_SEARCH_PATH = /^(?:\0|(?:~|\/(?:usr|opt))(?:\/[\w.@-]+)*\/s?bin|\/s?bin|.*(?:node_modules\/\.|venv\/)bin)$/;

/** Reads a variable that the script did not set. */
export function readEnvironment(name: string, footprint: Footprint): string {
  const { repository } = footprint.vars;
  if (name === "HOME") return "~";
  if (name === "TMPDIR") return "/tmp";
  if (name === "GITHUB_WORKSPACE" || name === "CLAUDE_PROJECT_DIR") return footprint.root.absolute("");
  if (name === "GITHUB_REPOSITORY") return typeof repository === "string" ? repository : "{owner}/{repo}";
  if (name === "GITHUB_EVENT_PATH") return `${RUNNER_TEMPORARY}/_github_workflow/event.json`;
  if (name === "RUNNER_TEMP") return RUNNER_TEMPORARY;
  // The repository's readers see a job's summary.
  if (name === "GITHUB_STEP_SUMMARY") footprint.postTo(undefined, []);
  if (name === "GITHUB_STEP_SUMMARY" || name === "GITHUB_OUTPUT") return `${RUNNER_TEMPORARY}/${name}`;
  if (HARMLESS_NAME.test(name)) return SOME_NAME;
  if (name.startsWith("TRIFENCE_")) footprint.deny(TOUCHES_KEYS);
  if (!HARMLESS_PATH.test(name)) footprint.light("private");
  return UNKNOWN;
}

/** Bash runs a substitution in an array's index, even from quoted text, wherever it takes text for a name or a sum. */
export function hidesCommand(text: string): boolean {
  return /\w\[/.test(text) && /\$\(|`/.test(text);
}

/** Whether known programs stop being known once this variable has this value. */
export function steersPrograms(name: string, value: string): boolean {
  if (name === "PATH") return !value.split(":").every((folder) => USUAL_SEARCH_PATH.test(folder));
  return (STEERS_PROGRAMS.test(name) && !HARMLESS_SETTING.test(value)) || hidesCommand(value);
}
