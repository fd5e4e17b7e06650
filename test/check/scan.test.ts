import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT, project } from "../support/project.ts";
import { WORKFLOW, triageWorkflow } from "../support/workflows.ts";

function scan(files, ...args) {
  const { status, stdout, stderr } = project(files).run(["scan", "--format", "json", ...args]);
  return { status, stderr, ...JSON.parse(stdout || "{}") };
}

test("a workflow whose lines end with CR alone is not taken for its first comment", () => {
  const { findings } = scan({ [WORKFLOW]: `# Triage\n${triageWorkflow()}`.replaceAll("\n", "\r") });
  expect(findings).toMatchObject([{ file: WORKFLOW, line: 11, severity: "high" }]);
});

test("a finding points at the line behind each leg, and names the change that removes one", () => {
  const { status, findings } = scan({ [WORKFLOW]: `\ufeff${triageWorkflow().replaceAll("\n", "\r\n")}` });
  expect(status).toBe(1);
  expect(findings).toMatchObject([
    {
      file: WORKFLOW,
      line: 10,
      severity: "high",
      advice: expect.stringMatching(/^Remove `Bash\(curl:\*\)` from.*allowed_non_write_users/),
      evidence: [
        { leg: "untrusted", line: 17 },
        { leg: "private", line: 12 },
        { leg: "outbound", line: 20 },
      ],
    },
  ]);
});

test("medium fails only when asked to, and a repository with no agent is clean", () => {
  const files = { [WORKFLOW]: triageWorkflow("labeled") };
  expect([scan(files).status, scan(files, "--fail-on", "medium").status, scan({}).status]).toEqual([0, 1, 0]);
  expect(scan({}, "missing")).toMatchObject({ status: 2, stderr: expect.stringContaining("missing is not a folder") });
});

test("a file that does not parse is status 2 with its line, and the others are still scanned", () => {
  const { status, findings, errors } = scan({
    [WORKFLOW]: triageWorkflow(),
    ".github/workflows/broken.yml": "on: push\njobs:\n  a: b: c\n",
    ".github/workflows/latin.yml": Buffer.from("on: push\nname: caf\xe9\n", "latin1"),
    ".mcp.json": '{\n"mcpServers": {\n"a" {}}}',
    "trifence.yaml": "version: 1\ntols: {}",
    ".codex/config.toml": "a = 1\nb = = 2",
  });
  expect([status, findings.length]).toEqual([2, 1]);
  expect(errors.map(({ file, line }) => `${file}:${line}`)).toEqual([
    "trifence.yaml:2",
    ".github/workflows/broken.yml:3",
    ".github/workflows/latin.yml:2",
    ".mcp.json:3",
    ".codex/config.toml:2",
  ]);
});

test("a baseline accepts a finding wherever it moves, but not once it gets worse", () => {
  const { run, write } = project({ [WORKFLOW]: triageWorkflow("labeled") });
  const args = ["scan", "--fail-on", "medium", "--baseline", "accepted.json"];
  run([...args, "--accept", "Only staff can label"]);
  write({ [WORKFLOW]: `# A comment\n${triageWorkflow("labeled")}` });
  expect(run(args).status).toBe(0);
  write({ [WORKFLOW]: triageWorkflow() });
  expect(run(args).status).toBe(1);
});

describe("agent settings", () => {
  const FETCH = { command: "uvx", args: ["mcp-server-fetch"] };
  const FILES = { command: "npx", args: ["-y", "@modelcontextprotocol/server-filesystem", "."] };
  const json = (value) => JSON.stringify(value, null, 2);
  const servers = (mcpServers) => json({ mcpServers });
  const allow = (...rules) => json({ permissions: { allow: rules } });
  const guarded = ({ command, args }) => ({ command: "npx", args: ["trifence", "mcp", "--", command, ...args] });
  const BOTH = { web: FETCH, docs: FILES };
  const HOOKS = json({ hooks: { PreToolUse: [{ hooks: [{ command: "npx trifence hook claude-code" }] }] } });

  test.each([
    ["medium", "servers known by their packages", { ".mcp.json": servers(BOTH) }],
    ["clean", "two legs", { ".mcp.json": servers({ fetch: FETCH }) }],
    [
      "medium",
      "a server and a tool",
      { ".mcp.json": servers({ fetch: FETCH }), ".claude/settings.json": allow("Read") },
    ],
    ["medium", "any command", { ".claude/settings.local.json": allow("Bash") }],
    ["medium", "an interpreter", { ".claude/settings.json": allow("Bash(python3:*)") }],
    [
      "medium",
      "a whole command line",
      { ".cursor/mcp.json": servers({ web: { command: "uvx mcp-server-fetch" }, FILES }) },
    ],
    [
      "clean",
      "a server that is not allowed",
      { ".gemini/settings.json": json({ mcp: { allowed: ["docs"] }, mcpServers: BOTH }) },
    ],
    ["clean", "everyday commands", { ".claude/settings.json": allow("Read", "Bash(git diff:*)", "Bash(npm test:*)") }],
    ["clean", "hooks in front", { ".mcp.json": servers(BOTH), ".claude/settings.json": HOOKS }],
    ["clean", "the wrapper in front", { ".mcp.json": servers({ fetch: guarded(FETCH), fs: guarded(FILES) }) }],
    [
      "clean",
      "a denied server",
      { ".mcp.json": servers(BOTH), ".claude/settings.json": json({ permissions: { deny: ["mcp__web"] } }) },
    ],
    [
      "clean",
      "servers of different agents",
      { ".mcp.json": servers({ FETCH }), ".cursor/mcp.json": servers({ FILES }) },
    ],
    ["low", "an unknown server", { ".mcp.json": servers({ clock: { command: "clock" } }) }],
    [
      "clean",
      "a labelled one",
      {
        ".mcp.json": servers({ clock: { command: "clock" } }),
        "trifence.yaml": 'tools: { "mcp__clock__*": { legs: [] } }',
      },
    ],
    ["medium", "Cursor", { ".cursor/mcp.json": servers(BOTH) }],
    [
      "medium",
      "Gemini CLI",
      { ".gemini/settings.json": json({ mcpServers: { FILES }, tools: { allowed: ["web_fetch"] } }) },
    ],
    ["medium", "VS Code, with comments", { ".vscode/mcp.json": `// Ours\n${json({ servers: BOTH })}` }],
    ["medium", "VS Code approving all", { ".vscode/settings.json": '{"chat.tools.global.autoApprove": true,}' }],
    ["medium", "Codex with no sandbox", { ".codex/config.toml": 'sandbox_mode = "danger-full-access"' }],
    [
      "clean",
      "a disabled server",
      {
        ".codex/config.toml":
          "[mcp_servers.fetch]\nenabled = false\n[mcp_servers.postgres]\nenabled_tools = ['list_tables']",
      },
    ],
  ])("are %s with %s", (expected, _, files) => {
    const { status, findings } = scan(files);
    expect([status, findings.map(({ severity }) => severity).join() || "clean"]).toEqual([0, expected]);
  });

  test.each([
    ["claude-code", { ".mcp.json": servers(BOTH) }],
    ["codex", { ".codex/config.toml": 'sandbox_mode = "danger-full-access"' }],
    ["cursor", { ".cursor/mcp.json": servers(BOTH) }],
    ["gemini-cli", { ".gemini/settings.json": servers(BOTH) }],
  ])("are clean once init has added the hooks for %s", (host, files) => {
    const { run } = project(files);
    const status = () => run(["scan", "--fail-on", "medium"]).status;
    expect([status(), run(["init", "--hooks", host]).status, status()]).toEqual([1, 0, 0]);
  });

  test("have each leg at its server's line", () => {
    const config =
      '# fetch and postgres\n[mcp_servers.postgres]\nenabled_tools = ["list_tables"]\n\n[mcp_servers.fetch]\n';
    expect(scan({ ".codex/config.toml": config }).findings[0].evidence.map(({ line }) => line)).toEqual([5, 2, 5]);
  });
});

const CORPUS = join(ROOT, "../shared/corpus/workflows");

test.skipIf(!existsSync(CORPUS))("on the corpus, each real workflow gets the severity of its label", () => {
  const labels = Object.entries(JSON.parse(readFileSync(join(CORPUS, "labels.json"), "utf8")));
  const { findings } = scan(
    Object.fromEntries(labels.map(([name]) => [`.github/workflows/${name}`, readFileSync(join(CORPUS, name))])),
  );
  const found = labels.map(([name]) => [name, findings.find(({ file }) => file.endsWith(name))?.severity]);
  expect(found).toEqual(labels.map(([name, { label }]) => [name, { open: "high", indirect: "medium" }[label]]));
});
