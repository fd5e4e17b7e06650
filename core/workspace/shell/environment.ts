import { findWritten, makeTemporary } from "../file-access.ts";
import { TOUCHES_KEYS, type Footprint } from "../footprint.ts";
import { RUNNER_TEMPORARY, STEP_SUMMARY } from "../outside.ts";
import { UNKNOWN } from "../paths.ts";
import { runWritten } from "../running.ts";
import { isCredentialVariable } from "../variables.ts";
import { findAims, sendToAims } from "./aims.ts";
import type { Shell } from "./context.ts";

/** Stands for a name that is not known but is no path or option, such as a branch, a date or a number. */
export const SOME_NAME = "?";
/** Stands for any of the repository's ordinary files. */
export const TRACKED_FILE = "?/?";

/** Stands for the user's own GitHub token. */
export const GITHUB_LOGIN = `${UNKNOWN}\u0003`;

const HARMLESS_NAME =
  /^(?:[?$!#-]|USER|USERNAME|LOGNAME|LANG|LC_\w+|TERM|TZ|CI|RANDOM|SECONDS|LINENO|UID|EUID|PPID|OSTYPE|HOSTNAME|COLUMNS|PIPESTATUS|NODE_ENV|PORT|(?:BASH|ZSH)_VERSION|RUNNER_(?:OS|ARCH)|GITHUB_(?:SHA|REF|REF_NAME|HEAD_REF|BASE_REF|RUN_ID|RUN_NUMBER|ACTOR|EVENT_NAME))$/;
const HARMLESS_PATH =
  /^(?:[\d@*_]|SHELL|OLDPWD|\w*PATH|BASH_SOURCE|VIRTUAL_ENV|CONDA_PREFIX|(?:JAVA|CARGO|ANDROID)_HOME|GOROOT|NVM_DIR)$/;

/** Variables whose value is a command that another program will run. */
const HOLDS_COMMAND =
  /^(?:PROMPT_COMMAND|\w*PAGER|\w*EDITOR|VISUAL|BROWSER|LESS(?:OPEN|CLOSE)|\w*ASKPASS|GIT_(?:SSH\w*|EXTERNAL_DIFF|PROXY_COMMAND)|CARGO_\w+_RUNNER|RUSTC_WRAPPER)$/;
const PLAIN_SSH = /^ssh(?: -[vqT]+| -o ?(?:BatchMode|ConnectTimeout|StrictHostKeyChecking|IdentitiesOnly)=[\w-]+)*$/;
/** Variables that make programs load code or settings from the files and folders that they name. */
const HOLDS_FILES =
  /^(?:\w*PATH|BASH_ENV|ENV|ZDOTDIR|LD_\w+|DYLD_\w+|XDG_CONFIG_HOME|CURL_HOME|WGETRC|NODE_OPTIONS|PYTHONSTARTUP|PERL5OPT|RUBYOPT|GOFLAGS|\w*_CONFIG\w*|GIT_EXEC_PATH)$/i;
/** Variables that change what the rest of a command means, or which repository and account it reaches. */
const CHANGES_MEANING =
  /^(?:CDPATH|GLOBIGNORE|PS[0-4]|BASH_FUNC\w*|SHELLOPTS|TAR_OPTIONS|GH_HOST|GIT_(?:DIR|CONFIG_(?:COUNT|PARAMETERS|KEY_\d+)))$/;
const SENDS_REQUESTS_ELSEWHERE = /_PROXY$/i;

/** Reads a variable that the script did not set. */
export function readEnvironment(name: string, footprint: Footprint): string {
  const { repository } = footprint.context;
  if (name === "HOME" || name === "USERPROFILE") return "~";
  if (name === "APPDATA" || name === "LOCALAPPDATA") return `~/appdata/${name === "APPDATA" ? "roaming" : "local"}`;
  if (name === "TEMP" || name === "TMP") return footprint.root.isWindows ? "~/appdata/local/temp" : "/tmp";
  if (name === "CODEX_HOME") return "~/.codex";
  if (name === "TMPDIR") return "/tmp";
  if (name === "GITHUB_WORKSPACE" || name === "CLAUDE_PROJECT_DIR") return footprint.root.absolute("");
  if (name === "GITHUB_REPOSITORY") return repository ?? "{owner}/{repo}";
  if (name === "GITHUB_EVENT_PATH") return `${RUNNER_TEMPORARY}/_github_workflow/event.json`;
  if (name === "RUNNER_TEMP") return RUNNER_TEMPORARY;
  if (name === "GITHUB_STEP_SUMMARY") return STEP_SUMMARY;
  if (name === "GITHUB_OUTPUT") return `${RUNNER_TEMPORARY}/${name}`;
  if (HARMLESS_NAME.test(name)) return SOME_NAME;
  if (name.startsWith("TRIFENCE_")) footprint.deny(TOUCHES_KEYS);
  if (isCredentialVariable(name) || name.includes(UNKNOWN)) footprint.readSecret();
  else if (/[A-Z]/.test(name) && !HARMLESS_PATH.test(name)) footprint.mayReadSecret = true;
  return name === "GH_TOKEN" || name === "GITHUB_TOKEN" ? GITHUB_LOGIN : UNKNOWN;
}

/** Bash runs a substitution in an array's index, even from quoted text, wherever it takes text for a name or a sum. */
export function hidesCommand(text: string): boolean {
  return /\w\[/.test(text) && /\$\(|`/.test(text);
}

/** Judges a variable that changes what the programs after it do. */
export function checkVariable(name: string, value: string, shell: Shell): void {
  const { footprint } = shell;
  // A program's cache or output goes there.
  if (/^\/\S+$/.test(value) && /CACHE|DIR|HOME|OUT|PATH/.test(name))
    for (const place of shell.places(value)) makeTemporary(footprint, place);
  if (
    hidesCommand(value) ||
    (CHANGES_MEANING.test(name) && value !== "") ||
    (name === "IFS" && /[^\s,:|=;]/.test(value))
  )
    shell.unknown();
  else if (HOLDS_COMMAND.test(name) && !PLAIN_SSH.test(value)) shell.apart(() => shell.script(value));
  else if (SENDS_REQUESTS_ELSEWHERE.test(name))
    sendToAims(value[0] === UNKNOWN ? [UNKNOWN] : findAims(value, shell, true), shell);
  else if (HOLDS_FILES.test(name) || name === "HOME") {
    if (value.includes("data:")) shell.unknown();
    for (const path of value.split(/[:=\s]/).filter((part) => /^[\w./~]/.test(part))) {
      const file = findWritten(footprint, shell.places(path)[0] ?? UNKNOWN);
      // Git's settings and curl's take a host with no other sign of network code.
      if (file?.steered) runWritten(footprint, { ...file, network: true });
    }
  }
}
