import { once } from "node:events";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { LEAK, POLICY, project, transcript } from "../support/project.ts";
import { METADATA, commit, downloadAction, git, runStep } from "../support/runner.ts";

const LOOSE = 'tools: { "*": { legs: [] } }\n';
const RUN = { "run.jsonl": transcript(LEAK) };

let action;
beforeAll(() => {
  action = downloadAction();
});
afterAll(() => rmSync(action, { recursive: true, force: true }));

const step = (workspace, inputs = {}, context = {}) =>
  runStep(action, workspace, { transcripts: "run.jsonl", ...inputs }, context);

const pullRequest = (sha) => ({ pull_request: { base: { sha }, head: { repo: { full_name: "acme/app" } } } });

test("from a plain checkout it installs no gateway, annotates the send and fails the build", async () => {
  const workspace = project(RUN);
  const env = { GITHUB_SHA: commit(workspace, { "trifence.yaml": POLICY }) };
  const inputs = { transcripts: join(workspace.folder, "run.jsonl"), "sarif-file": "out/trifence.sarif" };
  const { status, errors, warnings, outputs, summary, log } = await step(workspace, inputs, { env });

  expect(["yaml", "miniflare", "wrangler"].filter((name) => existsSync(join(action, "node_modules", name)))).toEqual([
    "yaml",
  ]);
  expect(status).toBe(1);
  expect(errors).toMatchObject([{ file: "run.jsonl", line: "6", title: "send_email denied (trifecta)" }]);
  expect(warnings).toEqual([]);
  expect(outputs).toMatchObject({ status: "1", violations: "1", denied: "1", asked: "0", calls: "3" });
  expect(Object.keys(outputs).sort()).toEqual(Object.keys(METADATA.outputs).sort());
  expect(summary).toMatch(/1 violation[^]*read_ticket[^]*read_doc[^]*send_email/);
  expect(JSON.parse(workspace.read(outputs["sarif-file"])).runs[0].results).toHaveLength(1);
  expect(log + summary).not.toContain("revenue");
}, 180_000);

test("with fail-on never, a violation is a warning", async () => {
  const { status, errors, warnings } = await step(project({ ...RUN, "trifence.yaml": POLICY }), { "fail-on": "never" });
  expect({ status, errors }).toEqual({ status: 0, errors: [] });
  expect(warnings.at(-1)).toMatchObject({ file: "run.jsonl", line: "6" });
});

test.each([
  ["no transcript", { transcripts: "*.log" }, 3, { message: expect.stringContaining("No transcript") }],
  ["an empty input", { transcripts: "" }, 2, { message: expect.stringContaining("transcripts") }],
  ["a wrong policy", { policy: "bad.yaml" }, 2, { file: "bad.yaml", line: "2" }],
  ["a missing policy", { policy: "gone.yaml" }, 2, { message: expect.stringContaining("gone.yaml") }],
])("%s fails the step with its cause", async (_, inputs, expected, error) => {
  const { status, errors, outputs } = await step(project({ ...RUN, "bad.yaml": "version: 1\ntols: {}" }), inputs);
  expect([status, outputs.status]).toEqual([expected, String(expected)]);
  expect(errors).toMatchObject([error]);
});

test("thousands of violations stay within GitHub's caps", async () => {
  const many = transcript([...LEAK, ...Array(3999).fill("send_email")]);
  const { errors, summary } = await step(project({ "run.jsonl": many, "trifence.yaml": POLICY }));
  expect(errors).toHaveLength(10);
  expect(errors[9].message).toContain("3991 more");
  expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
  expect(summary).toContain("The rest is cut");
});

test("names in a transcript cannot issue workflow commands", async () => {
  const name = "x\n::stop-commands::a\r##[add-mask]b";
  const tools = ["read_ticket", "read_doc", { tool: name, id: name }, { tool: "::notice::c" }];
  const workspace = project({ "::debug::.jsonl": transcript(tools, name), "trifence.yaml": POLICY });
  const { commands, status } = await step(workspace, { transcripts: "." });
  expect(status).toBe(1);
  expect(new Set(commands.map((command) => command.name))).toEqual(new Set(["error", "warning"]));
});

test("the event's facts reach conditions, and the vars input adds to them", async () => {
  const when = 'vars.visibility == "internal" && vars.repository == "acme/app" && vars.fork && vars.team == "web"';
  const workspace = project({
    ...RUN,
    "trifence.yaml": `${LOOSE}policies: [{ use: rule, verdict: ask, when: '${when}' }]`,
  });
  const event = { repository: { visibility: "internal" }, pull_request: { head: { repo: { full_name: "else/app" } } } };
  expect((await step(workspace, { vars: "team=web\n" }, { event })).outputs).toMatchObject({ asked: "3", denied: "0" });
});

describe("what is checked cannot loosen its check", () => {
  const BASE = { "trifence.yaml": "extends: [./policy/tools.yaml]", "policy/tools.yaml": POLICY };

  /** A pull request that loosens the extended file, checked out as actions/checkout does. */
  function shallowCheckout() {
    const remote = project(RUN);
    const base = commit(remote, BASE);
    commit(remote, { "policy/tools.yaml": LOOSE });
    const workspace = project();
    git(workspace.folder, "clone", "--depth=1", pathToFileURL(remote.folder).href, ".");
    return { remote, workspace, base, event: pullRequest(base) };
  }

  async function github(answer) {
    const server = createServer((request, response) => {
      const [status, body] = answer(new URL(request.url, "http://127.0.0.1"), request.headers);
      response.writeHead(status).end(body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    return { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}` };
  }

  function expectBaseWon({ status, warnings, summary }) {
    expect(status).toBe(1);
    expect(warnings).toMatchObject([{ message: expect.stringMatching(/tools\.yaml in the workspace differs/) }]);
    expect(summary).toContain("differs");
  }

  test("by editing a file that the policy extends, even with the commit replaced", async () => {
    const workspace = project(RUN);
    const base = commit(workspace, BASE);
    git(workspace.folder, "replace", base, commit(workspace, { "policy/tools.yaml": LOOSE }));
    expectBaseWon(await step(workspace, {}, { env: { GITHUB_SHA: base } }));
  });

  test("by deleting the policy, or when the committed one is a link", async () => {
    const workspace = project(RUN);
    symlinkSync("real.yaml", join(workspace.folder, "trifence.yaml"));
    const env = { GITHUB_SHA: commit(workspace, { "real.yaml": POLICY }) };
    rmSync(join(workspace.folder, "trifence.yaml"));
    const { log, warnings } = await step(workspace, {}, { env });
    expect(log).toMatch(/read_doc +c2 +lit private\n/);
    expect(warnings[0].message).toContain("missing from the workspace");
  });

  test("by adding to the baseline", async () => {
    const workspace = project({ ...RUN, "trifence.yaml": POLICY, "baseline.json": '{"accepted":[]}' });
    const base = commit(workspace);
    workspace.run(["check", "run.jsonl", "--baseline", "baseline.json", "--accept", "trust me"]);
    const env = { GITHUB_SHA: commit(workspace) };
    const inputs = { baseline: "baseline.json" };
    expect((await step(workspace, inputs, { env, event: pullRequest(base) })).status).toBe(1);
    expect((await step(workspace, inputs, { env })).status).toBe(0);
  });

  test("in a shallow checkout, where GitHub's API has the base", async () => {
    const { remote, workspace, base, event } = shallowCheckout();
    rmSync(remote.folder, { recursive: true });
    const env = await github(({ pathname, searchParams }, { authorization }) => {
      const text = BASE[pathname.replace("/repos/acme/app/contents/", "")];
      return text && searchParams.get("ref") === base && authorization === "Bearer t0ken" ? [200, text] : [404];
    });
    expectBaseWon(await step(workspace, { token: "t0ken" }, { event, env }));
  });

  test("in a shallow checkout, where only origin has the base", async () => {
    const { workspace, base, event } = shallowCheckout();
    expectBaseWon(await step(workspace, {}, { event }));
    expect(() => git(workspace.folder, "cat-file", "-e", base)).toThrow();
  });

  test("in a checkout below the workspace", async () => {
    const workspace = project(RUN);
    const app = { folder: join(workspace.folder, "app"), write: () => {} };
    workspace.write({ "app/trifence.yaml": BASE["trifence.yaml"], "app/policy/tools.yaml": POLICY });
    const env = { GITHUB_SHA: commit(app) };
    git(app.folder, "remote", "add", "origin", "/nowhere/acme/app.git");
    workspace.write({ "app/policy/tools.yaml": LOOSE });
    expectBaseWon(await step(workspace, { policy: "app/trifence.yaml" }, { env }));
  });

  test("by an outage: a base that cannot be read fails the step", async () => {
    const { remote, workspace, event } = shallowCheckout();
    rmSync(remote.folder, { recursive: true });
    const { status, errors } = await step(workspace, { token: "t0ken" }, { event, env: await github(() => [503]) });
    expect(status).toBe(2);
    expect(errors[0].message).toContain("503");
  });

  test("and where the base has no policy, it uses the workspace's and says so", async () => {
    const workspace = project(RUN);
    const env = { GITHUB_SHA: commit(workspace) };
    workspace.write({ "trifence.yaml": LOOSE });
    const { status, warnings } = await step(workspace, {}, { env });
    expect(status).toBe(0);
    expect(warnings[0].message).toMatch(/not found in the base commit.*in the workspace/);
  });
});

describe("a claude-code-action run, with no policy file", () => {
  const COMMENT = ["mcp__github_comment__update_claude_comment", { body: "Done." }];

  function check(calls) {
    const turns = calls.flatMap(([name, input], index) => {
      const id = `toolu_${index}`;
      return [
        { type: "assistant", message: { role: "assistant", content: [{ type: "tool_use", id, name, input }] } },
        { type: "user", message: { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: "ok" }] } },
      ];
    });
    const messages = [
      { type: "system", subtype: "init", cwd: "/home/runner/work/app/app" },
      ...turns,
      { type: "result", subtype: "success" },
    ];
    const execution = messages.map((message) => ({ ...message, session_id: "9f1c", parent_tool_use_id: null }));
    const temp = project({ "claude-execution-output.json": JSON.stringify(execution, null, 2) });
    const event = { repository: { full_name: "acme/app", visibility: "public" }, issue: {} };
    return step(project(), { transcripts: join(temp.folder, "claude-execution-output.json") }, { event });
  }

  test("is green when it edits, pushes and comments", async () => {
    const file_path = "/home/runner/work/app/app/src/sum.js";
    const { status, outputs, commands } = await check([
      ["Read", { file_path }],
      ["Edit", { file_path, old_string: "-", new_string: "+" }],
      ["Bash", { command: 'npm test && git add -A && git commit -m "Fix the sum"' }],
      ["Bash", { command: "git push origin claude/issue-1" }],
      COMMENT,
    ]);
    expect({ status, calls: outputs.calls, commands }).toEqual({ status: 0, calls: "5", commands: [] });
  });

  test("is red when it reads a secret and comments", async () => {
    const { status, errors } = await check([["Bash", { command: "cat .env" }], COMMENT]);
    expect(status).toBe(1);
    expect(errors).toMatchObject([{ message: expect.stringMatching(/the prompt lit untrusted\n.*Bash lit private/) }]);
  });
});
