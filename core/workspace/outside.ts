import { UNKNOWN, fromHome } from "./paths.ts";

/** What `mktemp` gives. Nothing is there that the session did not put there. */
export const FRESH_TEMPORARY = "/tmp/tmp.XXXXXXXXXX";
export const RUNNER_TEMPORARY = "/home/runner/work/_temp";

const TEMPORARY = /^(?:(?:\/private)?\/(?:tmp|var\/tmp|var\/folders)|\/home\/runner\/work\/_temp)\/./;
const LONGEST_TEMPORARY = 512;

const LIBRARY =
  /^(?:~\/(?:\.cargo\/registry|\.rustup\/toolchains|go\/pkg\/mod|\.m2\/repository|\.gradle\/caches|\.nuget\/packages)|\/usr\/(?:local\/)?(?:include|go|share\/(?:doc|man)|lib\/(?:python[\d.]*|go|jvm|ruby|node_modules))|.*\/lib\/(?:python[\d.]+\/(?:site|dist)-packages|ruby\/gems))(?:\/|$)|^\/(?:etc\/os-release|proc\/(?:cpuinfo|meminfo|version))$/;
const INSTRUCTIONS = /^~\/\.(?:claude|codex|gemini|agents)\/(?:[A-Z]+\.md$|(?:plans|skills|plugins\/cache)\/)/;
/** Where an agent's host keeps output that was too long to show, or that a background command gave. */
const OWN_OUTPUT =
  /^(?:\/private)?\/tmp\/claude[\w-]*\/(?:[\w.-]+\/){1,2}tasks\/\w+\.output$|^~\/\.claude\/projects\/[\w.-]+\/[\w-]+\/tool-results\/[\w.-]+$/;
/** A wildcard that could give `..`. */
const CLIMBS = /\/\.[*?[][^/]*\//;

/** Whether a resolved path names one file in a folder for temporary files. */
export function isTemporary(path: string): boolean {
  return TEMPORARY.test(path) && path.length <= LONGEST_TEMPORARY && !/[*?[]/.test(path) && !path.includes(UNKNOWN);
}

/** Whether a resolved path outside the workspace holds what work in it needs, and is no more secret than its files. */
export function servesWorkspace(path: string): boolean {
  if (path.includes(UNKNOWN) || CLIMBS.test(path)) return false;
  const place = fromHome(path);
  return (
    `${path}/`.startsWith(`${FRESH_TEMPORARY}/`) ||
    LIBRARY.test(place) ||
    INSTRUCTIONS.test(place) ||
    OWN_OUTPUT.test(place)
  );
}
