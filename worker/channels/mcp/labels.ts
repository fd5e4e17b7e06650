import { compileGlob } from "../../../core/glob.ts";
import type { PolicyFile } from "../../../core/index.ts";

/** What the policy file says of a server as a whole. */
export interface ServerLabels {
  /** It labels this server's tools, and so vouches for the words that describe them. */
  labelled: boolean;
  /** It lists `resources/list` by its exact name, so that list is judged as a call. */
  judgesResourceList: boolean;
}

/** With `__` inside or `_` at the end, one server's tool could take the name of another's. */
export const SERVER_NAME = /^[A-Za-z\d.-]+(?:_[A-Za-z\d.-]+)*$/;
export const SERVER_NAME_RULE = "letters, digits, dots, hyphens and single underscores between them";

export function toolOf(server: string, name: string): string {
  return `mcp__${server}__${name}`;
}

/** `mcp__*__search` is about a tool wherever it is served, and says nothing of any one server. */
function namesServer(pattern: string, server: string): boolean {
  const [, named = "*"] = /^mcp__(.+?)__/.exec(pattern) ?? [];
  return named !== "*" && compileGlob(named)(server);
}

export function labelsOfServer({ labels }: PolicyFile, server: string): ServerLabels {
  const ofAnyTool = labels.casesOf(toolOf(server, "\0")) ?? [];
  return {
    labelled:
      ofAnyTool.some(({ label }) => label.when === undefined) ||
      [...labels.tools.keys()].some((pattern) => namesServer(pattern, server)),
    judgesResourceList: labels.tools.has(toolOf(server, "resources/list")),
  };
}
