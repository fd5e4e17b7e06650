import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startGateway } from "../../support/gateway.ts";
import { conversation, denial, install, MAIN } from "./host.ts";

const POLICY = `
version: 1
tools:
  web: { legs: [untrusted] }
  doc: { legs: [private] }
  post: { legs: [outbound], destinations: [url] }
  anywhere: { legs: [outbound] }
  Task: { legs: [] }
  Read: { legs: [private] }
policies:
  - { use: trifecta, verdict: ask }
`;
const PASTE = "https://paste.example/new";

const project = mkdtempSync(join(tmpdir(), "trifence-hooks-"));
const env = { PATH: process.env.PATH, HOME: project };
let gateway;
beforeAll(async () => {
  gateway = await startGateway(POLICY, {}, join(project, ".trifence"));
});
afterAll(async () => {
  await gateway.stop();
  rmSync(project, { recursive: true });
});

async function tainted(host, options?) {
  const agent = conversation(host, project, options);
  await agent.start();
  await agent.use("web");
  await agent.use("doc");
  return agent;
}

const question = ({ hookSpecificOutput: reply }) =>
  reply?.permissionDecision === "ask" ? reply.permissionDecisionReason : undefined;

/** Runs the command in a host's own settings on one event. */
function fire(host, event, input) {
  const [{ command, bash = command }] = JSON.parse(readFileSync(install(host, project), "utf8")).hooks[event];
  const variables = { ...env, CURSOR_PROJECT_DIR: project, COPILOT_PROJECT_DIR: project };
  return JSON.parse(execFileSync("/bin/sh", ["-c", bash], { env: variables, input: JSON.stringify(input) }).toString());
}

test("a yes at Claude Code's prompt holds for that destination, in that session, and is on record", async () => {
  const agent = await tainted("claude-code");
  const declined = await agent.call("post", { url: PASTE, text: "one" });
  expect(question(declined)).toMatch(/post.*paste\.example/);
  expect(question(declined)).toMatch(/untrusted text from web.*private data from doc.*rest of this session/);

  const fields = agent.toolFields("post", { url: PASTE, text: "two" });
  expect(question(await agent.fire("PreToolUse", fields))).toBeDefined();
  await agent.finish(fields, "posted");
  expect(await agent.call("post", { url: PASTE, text: "three" })).toEqual({});
  expect(question(await agent.call("post", { url: "https://other.example/new" }))).toMatch(/other\.example/);
  const [{ id }] = (await (await gateway.operator("/v1/sessions")).json()).sessions;
  expect(await gateway.attach({ id }).transcript()).toContainEqual(
    expect.objectContaining({ type: "approval", approve: true, scope: "session" }),
  );
  expect(question(await (await tainted("claude-code")).call("post", { url: PASTE }))).toBeDefined();
});

test("a yes to a call whose destination is unknown holds for that call alone", async () => {
  const agent = await tainted("claude-code");
  const fields = agent.toolFields("anywhere", {});
  expect(question(await agent.fire("PreToolUse", fields))).not.toMatch(/rest of this session/);
  await agent.finish(fields, "sent");
  expect(question(await agent.call("anywhere", {}))).toBeDefined();
});

test("a command in a skill is judged, and blocked where another would be put to the user", async () => {
  const agent = await tainted("claude-code");
  expect(await agent.fire("PreSkillShellCommand", agent.toolFields("anywhere", {}))).toMatchObject({
    hookSpecificOutput: { hookEventName: "PreSkillShellCommand", permissionDecision: "deny" },
  });
});

test.each(["codex", "gemini-cli"])(
  "%s tells its user, and not the model, the command that allows a call",
  async (host) => {
    const agent = await tainted(host);
    const held = await agent.call("post", { url: PASTE, text: "one" });
    expect(denial(held)).not.toMatch(/trifence approvals|\btrusted/);
    const [, command] = / npx trifence (approvals approve \S+ --session)"/.exec(held.systemMessage);
    execFileSync(process.execPath, [MAIN, ...command.split(" ")], { cwd: project, env });
    expect(await agent.call("post", { url: PASTE, text: "two" })).toEqual({});
  },
);

test("Copilot CLI asks, and takes only a call that succeeded for a yes", () => {
  const base = { sessionId: randomUUID(), cwd: project };
  const call = (toolName, toolArgs = {}) => fire("copilot-cli", "preToolUse", { ...base, toolName, toolArgs });
  fire("copilot-cli", "sessionStart", { ...base, source: "new" });
  expect([call("web"), call("doc")]).toEqual([{}, {}]);
  const post = { ...base, toolName: "post", toolArgs: { url: PASTE } };
  expect(call("post", post.toolArgs).permissionDecision).toBe("ask");
  fire("copilot-cli", "postToolUseFailure", { ...post, error: "The user rejected this tool call." });
  expect(call("post", post.toolArgs).permissionDecision).toBe("ask");
  fire("copilot-cli", "postToolUse", { ...post, toolResult: { resultType: "success", textResultForLlm: "ok" } });
  expect(call("post", JSON.stringify({ url: PASTE, text: "more" }))).toEqual({});
});

test("Cursor is told in so many words to go on or to stop, and a sub-agent's unseen reads are assumed", () => {
  const cursor =
    (conversation_id) =>
    (hook_event_name, fields = {}) =>
      fire("cursor", hook_event_name, { conversation_id, hook_event_name, cursor_version: "3", ...fields });
  const tool = (tool_name, tool_input = {}) => ({ tool_name, tool_input, tool_use_id: randomUUID() });
  const [first, second] = [cursor(randomUUID()), cursor(randomUUID())];
  for (const send of [first, second]) send("sessionStart");

  const attachments = [{ type: "file", file_path: join(project, "notes.txt") }];
  expect(first("beforeSubmitPrompt", { prompt: "Go.", attachments })).toEqual({ continue: true });
  expect(first("preToolUse", tool("post", { url: PASTE }))).toEqual({ permission: "allow" });
  first("preToolUse", tool("web"));
  expect(first("preToolUse", tool("post", { url: PASTE }))).toEqual({
    permission: "deny",
    agent_message: expect.stringMatching(/trifecta/),
    user_message: expect.stringMatching(/approvals approve/),
  });

  expect(second("preToolUse", tool("Task"))).toEqual({ permission: "allow" });
  expect(second("preToolUse", tool("anywhere")).permission).toBe("deny");
});

test.each([
  [{ GEMINI_CLI_TRIFENCE_UNTRUSTED_PROMPT: "1" }, true],
  [{ GITHUB_ENV: "/runner/env" }, true],
  [{ GITHUB_ENV: "/runner/env", GEMINI_CLI_TRIFENCE_UNTRUSTED_PROMPT: "0" }, false],
])("Gemini CLI with %j: the prompt is untrusted: %s", async (variables, untrusted) => {
  const agent = conversation("gemini-cli", project, { env: variables });
  await agent.start();
  await agent.prompt("Triage this issue.");
  await agent.use("doc");
  expect(denial(await agent.call("anywhere")) !== undefined).toBe(untrusted);
});
