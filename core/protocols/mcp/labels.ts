import { compileGlob } from "../../glob.ts";
import type { PolicyFile } from "../../policy-file/policy-file.ts";
import type { Labels } from "../../labels/labels.ts";

/** What the policy file says of a server as a whole. */
export interface ServerLabels {
  /** It labels this server's tools, and so vouches for the words that describe them. */
  labelled: boolean;
  /** It lists `resources/list` by its exact name, so that list is judged as a call. */
  judgesResourceList: boolean;
  /** It masks the results of some of this server's tools. */
  masked: boolean;
}

/** With `__` inside or `_` at the end, one server's tool could take the name of another's. */
export const SERVER_NAME = /^[A-Za-z\d.-]+(?:_[A-Za-z\d.-]+)*$/;
export const SERVER_NAME_RULE = "letters, digits, dots, hyphens and single underscores between them";

export function qualifyTool(server: string, name: string): string {
  return `mcp__${server}__${name}`;
}

/** `mcp__*__search` is about a tool wherever it is served, and says nothing of any one server. */
function namesServer(pattern: string, server: string, labels: Labels): boolean {
  const [, named = "*", tool = ""] = /^mcp__(.+?)__(.*)/.exec(pattern) ?? [];
  if (named === "*") return false;
  // The lookup also knows a server's other names.
  return compileGlob(named)(server) || labels.findCases(qualifyTool(server, tool)) === labels.tools.get(pattern);
}

export function describeServer({ labels, reads }: PolicyFile, server: string): ServerLabels {
  const ofAnyTool = labels.findCases(qualifyTool(server, "\0")) ?? [];
  return {
    labelled:
      ofAnyTool.some(({ label }) => label.when === undefined) ||
      [...labels.tools.keys()].some((pattern) => namesServer(pattern, server, labels)),
    judgesResourceList: labels.tools.has(qualifyTool(server, "resources/list")),
    masked: reads.masksResults(qualifyTool(server, "")),
  };
}
