import { compileTable, foldDashes } from "../glob.ts";
import { memoize } from "../memoize.ts";
import type { WorkspaceSettings } from "../workspace/settings.ts";

const MAX_NAME_LENGTH = 256;

/** Drops what clients and people put round a server's own name: `claude_ai_Gmail`, `plugin_x_slack`, `github-mcp-server`. */
function stripServerName(server: string): string {
  return server
    .replace(/^(?:plugin_[^_]+|claude_ai)_/, "")
    .toLowerCase()
    .replaceAll(/[-. ]/g, "_")
    .replace(/^(?:mcp_)?(?:server_)?/, "")
    .replace(/(?:_?mcp|_server|_api|_remote|_official){1,3}$/, "");
}

/**
 * Each way to read a name as a server and a tool, the longest server first. Gemini CLI and OpenCode join the two with
 * one underscore, Copilot CLI with a dash, and Codex puts its connectors under one server, `codex_apps`.
 */
function listWords(full: string): [server: string, tool: string][] {
  const name = full.replace(/^mcp__codex_apps__(.*)/s, (_, rest: string) => rest.replace("___", "_"));
  const [, server, tool] = /^(?:mcp__)?(.+?)__(.+)$/.exec(name) ?? [];
  if (server && tool) return [[server, tool]];
  const joined = name.replace(/^mcp_/, "");
  return Array.from(joined.matchAll(/[_-]/g), ({ index }): [string, string] => [
    joined.slice(0, index),
    joined.slice(index + 1),
  ]).reverse();
}

/**
 * Looks a tool up as `compileTable` does, except that the tools of a server in `servers` are found as
 * `mcp__<server>__<tool>` under every client's prefix. An entry that spells the server as the call does comes first.
 */
export function compileToolTable<T>(
  tools: ReadonlyMap<string, T>,
  files: readonly WorkspaceSettings[],
): (name: string) => T | undefined {
  const servers = new Map<string, string>();
  for (const [server, names] of files.flatMap((file) => Object.entries(file.servers ?? {}))) {
    for (const name of [server, ...names]) servers.set(stripServerName(name), server);
  }
  const entries = Array.from(tools, ([pattern, value]) => ({ pattern: foldDashes(pattern), written: pattern, value }));
  const findAsWritten = compileTable(entries.map((entry) => [entry.written, entry] as const));
  const findFolded = compileTable(entries.map((entry) => [entry.pattern, entry] as const));

  const find = memoize((name): T | undefined => {
    const own = name.startsWith("mcp_") ? findFolded(foldDashes(name)) : findAsWritten(name);
    for (const [spelling, tool] of name.length > MAX_NAME_LENGTH ? [] : listWords(name)) {
      const server = servers.get(stripServerName(spelling));
      if (server === undefined) continue;
      if (own?.pattern.includes(foldDashes(spelling))) break;
      return (findFolded(foldDashes(`mcp__${server}__${tool}`)) ?? own)?.value;
    }
    return own?.value;
  });
  return (name) => tools.get(name) ?? find(name);
}
