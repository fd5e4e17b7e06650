import { beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { scan } from "../../check/scan/index.ts";
import { defaultPolicyFile } from "../../core/index.ts";

let presets;
beforeAll(async () => {
  presets = await defaultPolicyFile();
});

const WORKFLOW = ".github/workflows/agent.yml";
const ref = (expression) => `\${{ ${expression} }}`;
const [BODY, COMMENT, NUMBER] = ["issue.body", "comment.body", "issue.number"].map((path) =>
  ref(`github.event.${path}`),
);
const KEY = ref("secrets.MODEL_KEY");
const OPENED = { issues: { types: ["opened"] } };
const MEMBERS = (path) => `contains(fromJSON('["OWNER","MEMBER"]'), github.event.${path}.author_association)`;

const claude = (inputs) => ({
  id: "ai",
  uses: "anthropics/claude-code-action@v1",
  with: { anthropic_api_key: KEY, ...inputs },
});
const openClaude = (args, inputs) =>
  claude({
    allowed_non_write_users: "*",
    github_token: ref("github.token"),
    prompt: BODY,
    claude_args: args,
    ...inputs,
  });
const gemini = (inputs) => ({
  id: "ai",
  uses: "google-github-actions/run-gemini-cli@v0",
  with: { gemini_api_key: KEY, prompt: BODY, ...inputs },
});
const codex = (inputs) => ({
  id: "ai",
  uses: "openai/codex-action@v1",
  with: { "openai-api-key": KEY, "allow-users": "*", prompt: BODY, ...inputs },
});
const script = (run, env) => ({ run, env: { MODEL_KEY: KEY, ...env } });
const CHECKOUT = { uses: "actions/checkout@v5" };
const POST_ANSWER = { run: 'gh issue comment 1 --body "$ANSWER"', env: { ANSWER: ref("steps.ai.outputs.text") } };

function scanFiles(files) {
  const texts = new Map(
    Object.entries(files).map(([path, value]) => [path, typeof value === "string" ? value : stringify(value)]),
  );
  const paths = [...texts.keys()].filter((path) => path.startsWith(".github/workflows/"));
  return scan({ root: ".", paths, read: (path) => texts.get(path) }, presets);
}

async function rate(on, steps, job = {}, { jobs, ...files } = {}) {
  const agent = { permissions: { issues: "write" }, ...job, steps: [steps].flat() };
  const { findings, errors } = await scanFiles({ [WORKFLOW]: { on, jobs: { ...jobs, agent } }, ...files });
  expect(errors).toEqual([]);
  return findings.map(({ severity }) => severity).join() || "clean";
}

describe("who can start it", () => {
  const both = gemini({ prompt: `${BODY} ${COMMENT} ${ref("github.event.pull_request.title")}` });

  test.each([
    ["high", "issues", undefined],
    ["high", ["issue_comment"], "github.event.comment.user.type != 'Bot'"],
    ["medium", "issue_comment", MEMBERS("comment")],
    ["high", "issue_comment", MEMBERS("issue")],
    ["high", "issue_comment", `${MEMBERS("comment")} || contains(github.event.comment.body, '/ask')`],
    ["high", "issue_comment", `\${{ github.actor == 'owner' }} && true`],
    ["high", "issue_comment", `${ref(MEMBERS("comment"))}\n`],
    ["medium", "issue_comment", ref(MEMBERS("comment"))],
    ["high", "issue_comment", "github.event.comment.author_association != 'NONE'"],
    ["medium", "issue_comment", "github.actor == github.repository_owner"],
    ["medium", "issue_comment", "contains(fromJSON(vars.TEAM), github.actor)"],
    ["high", "issue_comment", "github.actor == github.event.issue.user.login"],
    ["medium", "issue_comment", "contains(github.event.issue.labels.*.name, 'approved')"],
    ["high", "issue_comment", "!contains(github.event.issue.labels.*.name, 'skip')"],
    ["clean", OPENED, MEMBERS("issue")],
    ["clean", OPENED, "contains(github.event.comment.body, '@bot')"],
    ["medium", { issues: { types: ["labeled"] } }, undefined],
    ["clean", "pull_request", undefined],
    ["high", "pull_request_target", undefined],
    ["clean", "pull_request_target", "github.event.pull_request.head.repo.full_name == github.repository"],
    ["clean", { pull_request_target: { types: ["closed"] } }, "github.event.pull_request.merged"],
    ["clean", "push", undefined],
    ["high", "issues", "this is ( no expression"],
  ])("%s on %j if %s", async (expected, on, condition) => {
    expect(await rate(on, both, { if: condition })).toBe(expected);
  });

  test.each([
    ["clean", { allowed_non_write_users: undefined }],
    ["clean", { github_token: undefined }],
    ["clean", { allowed_non_write_users: "alice, bob" }],
    ["high", { allowed_non_write_users: ref("github.event.issue.user.login") }],
    ["high", { allowed_non_write_users: undefined, allowed_bots: "*" }],
  ])("%s behind claude-code-action's own check with %j", async (expected, inputs) => {
    expect(await rate(OPENED, openClaude("--allowedTools Bash", inputs))).toBe(expected);
  });

  const LOOK_UP = `level=$(gh api repos/o/r/collaborators/${ref("github.actor")}/permission)`;

  test("a step that checks access counts if it fails the job, or if a condition reads it", async () => {
    const check = { id: "check", run: `${LOOK_UP}\necho "denied=$level" >> $GITHUB_OUTPUT` };
    expect(await rate(OPENED, [check, gemini()])).toBe("high");
    expect(await rate(OPENED, [check, { ...gemini(), if: "steps.check.outputs.denied != 'true'" }])).toBe("clean");
    expect(await rate(OPENED, [{ run: `${LOOK_UP}\n[ "$level" = admin ] || exit 1` }, gemini()])).toBe("clean");
    expect(await rate(OPENED, [{ if: "github.actor != 'owner'", run: "exit 1" }, gemini()])).toBe("clean");
    expect(await rate(OPENED, [{ run: 'if [[ "$GITHUB_ACTOR" == *bot* ]]; then exit 1; fi' }, gemini()])).toBe("high");
  });

  test("a check that picks outsiders alone keeps none away", async () => {
    const check = { id: "check", run: `${LOOK_UP}\necho "is_member=$level" >> $GITHUB_OUTPUT` };
    const when = (test) => rate(OPENED, [check, { ...gemini(), if: `steps.check.outputs.is_member ${test}` }]);
    expect([await when("== 'true'"), await when("!= 'true'"), await when("== 'false'")]).toEqual([
      "clean",
      "high",
      "high",
    ]);
  });

  test.each([
    ["high", "issues"],
    ["clean", "push"],
  ])("%s after another workflow's run on %s", async (expected, event) => {
    const step = gemini({ prompt: ref("github.event.workflow_run.display_title") });
    const job = { if: `github.event.workflow_run.event == '${event}'` };
    expect(await rate({ workflow_run: { workflows: ["Other"] } }, step, job)).toBe(expected);
  });

  test("a job that it needs keeps outsiders away, unless it runs anyway", async () => {
    const jobs = { gate: { if: MEMBERS("issue"), steps: [{ run: "true" }] } };
    expect(await rate(OPENED, gemini(), { needs: "gate" }, { jobs })).toBe("clean");
    expect(await rate(OPENED, gemini(), { needs: "gate", if: "always()" }, { jobs })).toBe("high");
  });

  test("workflow_run is an outsider's only after a workflow that a fork can start", async () => {
    const steps = [
      { ...CHECKOUT, with: { ref: ref("github.event.workflow_run.head_sha") } },
      gemini({ prompt: "Fix it" }),
    ];
    const after = (on) =>
      rate({ workflow_run: { workflows: ["CI"] } }, steps, {}, { ".github/workflows/ci.yml": { name: "CI", on } });
    expect([await after("pull_request"), await after("push")]).toEqual(["high", "clean"]);
  });
});

describe("how text gets in", () => {
  const fixed = gemini({ prompt: "Tidy the docs" });

  test.each([
    ["clean", "nothing but a fixed prompt", [fixed]],
    ["high", "a variable", [{ ...fixed, env: { TEXT: BODY } }]],
    ["high", "a file", [{ run: 'echo "$TEXT" > task.md', env: { TEXT: BODY } }, fixed]],
    ["high", "the event's file", [{ run: 'jq -r .issue.body "$GITHUB_EVENT_PATH" > task.md' }, fixed]],
    ["clean", "only a number from it", [{ run: 'jq -r .issue.number "$GITHUB_EVENT_PATH" > n' }, fixed]],
    ["clean", "a step that keeps it to itself", [{ run: 'echo "$TEXT"', env: { TEXT: BODY } }, fixed]],
    [
      "high",
      "an output",
      [
        { id: "get", run: "echo text=$(gh issue view 1) >> $GITHUB_OUTPUT" },
        gemini({ prompt: ref("steps.get.outputs.text") }),
      ],
    ],
    ["high", "words that point to the issue", [gemini({ prompt: "Triage this issue" })]],
    ["high", "a script file", [{ run: "python3 prepare.py", env: { TEXT: BODY } }, fixed]],
    [
      "high",
      "a number in a prompt file",
      [{ run: `echo "Fix ${NUMBER}" > /tmp/task.md` }, script("gemini -y < /tmp/task.md")],
    ],
    ["clean", "a number in another file", [{ run: `echo "${NUMBER}" > n.txt` }, script("gemini -y < /tmp/task.md")]],
    ["high", "a number to look up", [gemini({ prompt: `Triage #${NUMBER}` })]],
    [
      "clean",
      "a number used after the agent",
      [script('gemini -y -p hello\ngh issue edit "$ISSUE_NUMBER" --add-label x', { ISSUE_NUMBER: NUMBER })],
    ],
  ])("%s through %s", async (expected, _, steps) => {
    expect(await rate(OPENED, steps)).toBe(expected);
  });

  test.each([
    ["a computed ref", { ...CHECKOUT, with: { ref: ref("steps.find.outputs.sha") } }],
    ["git", { run: 'git diff "$HEAD" > change', env: { HEAD: ref("github.event.pull_request.head.sha") } }],
    ["a download", { run: `curl -LO ${ref("github.event.pull_request.diff_url")}` }],
  ])("through a pull request's change, by %s", async (_, step) => {
    expect(await rate("pull_request_target", [step, fixed])).toBe("high");
  });

  test("through a comment that a script takes from the event", async () => {
    const steps = [{ run: 'jq -r .comment.body "$GITHUB_EVENT_PATH" > task.md' }, fixed];
    expect(await rate("issue_comment", steps)).toBe("high");
    expect(await rate("issue_comment", steps, { if: MEMBERS("comment") })).toBe("clean");
  });

  test("through another job's output", async () => {
    const jobs = { read: { outputs: { text: BODY }, steps: [] } };
    expect(await rate(OPENED, gemini({ prompt: ref("needs.read.outputs.text") }), { needs: "read" }, { jobs })).toBe(
      "high",
    );
  });

  test.each([
    ["high", "Label the open issues"],
    ["high", "Run gh issue list"],
    ["high", "Go through the issues opened yesterday"],
    ["clean", "Update the docs, then open pull requests"],
    ["clean", "Fix all lint issues, and open a pull request. Check it with gh pr view"],
    ["clean", "Summarise gh pr list --state merged"],
  ])("%s on a timer that says: %s", async (expected, prompt) => {
    expect(await rate({ schedule: [{ cron: "0 0 * * *" }] }, gemini({ prompt }))).toBe(expected);
  });

  test("mention mode loads the thread, and a prompt does not", async () => {
    expect(await rate("issue_comment", claude())).toBe("medium");
    expect(await rate("issue_comment", claude({ prompt: COMMENT, claude_args: "--allowedTools Bash" }))).toBe("clean");
    expect(await rate("issue_comment", { uses: "anomalyco/opencode/github@latest" })).toBe("medium");
  });
});

describe("what it can send with", () => {
  test.each([
    ["clean", ""],
    ["high", "--dangerously-skip-permissions"],
    ["high", "--allowedTools WebFetch"],
    ["clean", "--allowedTools WebFetch(domain:docs.example),WebSearch"],
    ["clean", '--allowedTools "Bash(gh issue view:*)" Bash(git log --oneline:*) Bash(gh label list)'],
    ["high", '--allowedTools "Bash(gh issue view:*),Bash(gh issue comment:*)"'],
    ["high", "--allowed-tools=Bash(python3:*)"],
    ["high", "--allowedTools mcp__github__add_issue_comment"],
    ["clean", "--allowedTools mcp__github__add_issue_comment --disallowedTools Read"],
    ["clean", "--allowedTools Bash --disallowedTools Bash"],
    ["high", "--allowedTools Bash --disallowedTools Bash(curl:*)"],
    ["clean", "--allowedTools Bash(./scripts/label.sh:*)"],
    ["high", "--allowedTools Write,Bash(./scripts/label.sh:*)"],
    ["clean", "--allowedTools Bash(npm test:*)"],
    ["high", "--allowedTools Edit,Bash(npm test)"],
    ["high", "--allowedTools Bash(npm:*)"],
    ["high", "--allowedTools Bash(uv run:*)"],
    ...[
      "/bin/bash",
      "deno",
      "uv",
      "make",
      "docker run",
      "go run",
      "pip install",
      "npm install",
      "awk",
      "gh issue close",
    ].map((command) => ["high", `--allowedTools Bash(${command}:*)`]),
    ["clean", "--allowedTools Bash(gh search:*),Bash(cat:*),Bash(jq:*),Bash(git diff:*),Bash(ruff:*)"],
    ["high", ref("inputs.wide && '--allowedTools Bash' || ''")],
    ["clean", `--allowedTools "Bash(gh issue view ${NUMBER}:*)"`],
    ["high", `--allowedTools "Bash(gh issue comment ${NUMBER}:*)"`],
    ["clean", "--allowedTools Bash(./scripts/gh.sh:*),Bash(./scripts/edit-issue-labels.sh:*)"],
    ["clean", '--allowedTools "Bash(gh issue edit 1 --add-label bug)"'],
    ["high", '--allowedTools "Write,Bash(gh issue comment 1 --body-file reply.md)"'],
    ["low", "--allowedTools mcp__notes__save"],
  ])("%s with claude_args %s", async (expected, args) => {
    expect(await rate(OPENED, openClaude(args))).toBe(expected);
  });

  test("a test command sends once the code that it runs is an outsider's", async () => {
    const step = openClaude("--allowedTools Bash(npm test)", { prompt: ref("github.event.pull_request.title") });
    const head = { ...CHECKOUT, with: { ref: ref("github.event.pull_request.head.sha") } };
    expect(await rate("pull_request_target", [CHECKOUT, step])).toBe("clean");
    expect(await rate("pull_request_target", [head, step])).toBe("high");
  });

  test.each([
    ["high", [{ ...POST_ANSWER, run: 'gh "$KIND" comment 1 -b "$ANSWER"' }]],
    ["high", [{ ...POST_ANSWER, run: 'curl -X POST -d "$ANSWER" "$API/issues/1/comments"' }]],
    ["high", [{ run: "gh issue comment 1 -F $RUNNER_TEMP/claude-execution-output.json" }]],
    ["high", [{ ...POST_ANSWER, run: 'echo "SAID=$ANSWER" >> $GITHUB_ENV' }, { run: 'gh pr comment -b "$SAID"' }]],
    [
      "clean",
      [{ ...POST_ANSWER, run: 'echo "SAID=$ANSWER" >> $GITHUB_ENV' }, { run: `gh pr comment -b ${ref("env.LINK")}` }],
    ],
  ])("%s when later steps do %j", async (expected, steps) => {
    expect(await rate(OPENED, [openClaude(""), ...steps])).toBe(expected);
  });

  test("a post needs a token that can write", async () => {
    expect(
      await rate(OPENED, openClaude("--allowedTools 'Bash(gh issue comment:*)'"), { permissions: { issues: "read" } }),
    ).toBe("clean");
  });

  test("the repository's settings and slash commands add tools", async () => {
    const settings = { ".claude/settings.json": '{"permissions": {"allow": ["WebFetch"]}}' };
    const command = { ".claude/commands/triage.md": "---\nallowed-tools: Bash(gh:*)\n---\nRun gh issue view" };
    expect(await rate(OPENED, openClaude(""), {}, settings)).toBe("high");
    expect(await rate(OPENED, openClaude("", { prompt: "/triage" }), {}, command)).toBe("high");
  });

  test.each([
    ["clean", `{"debug": ${ref("vars.DEBUG")}, "tools": {"core": ["run_shell_command(echo)"]}}`],
    ["high", '{"tools": {"core": ["run_shell_command(echo)"]}'],
    ["high", '{"tools": {"allowed": ["read_file"]}}'],
    ["high", '{"excludeTools": ["run_shell_command"]}'],
    ["clean", '{"excludeTools": ["ShellTool", "web_fetch"]}'],
  ])("%s with Gemini's settings %s", async (expected, settings) => {
    expect(await rate(OPENED, gemini({ settings }))).toBe(expected);
  });

  test("a later step that posts the answer is a way out, unless a schema keeps prose out of it", async () => {
    const schema = (type) =>
      `--json-schema '{"type":"object","additionalProperties":false,"properties":{"a":{"type":"${type}"}}}'`;
    expect(await rate(OPENED, [openClaude(schema("string")), POST_ANSWER])).toBe("high");
    expect(await rate(OPENED, [openClaude(schema("integer")), POST_ANSWER])).toBe("clean");
    expect(await rate(OPENED, [openClaude(""), { run: "gh issue comment 1 --body Done" }])).toBe("clean");
  });

  test.each([
    ["high", 'timeout 300 npx -y @anthropic-ai/claude-code@latest -p "$TEXT" --allowedTools Bash'],
    ["high", 'OUT=$(echo "$TEXT" | codex exec --yolo -)'],
    ["clean", 'codex exec --full-auto "$TEXT"'],
    ["clean", 'gemini -p "$TEXT"'],
    ["high", 'gemini -p "$TEXT" > out.md\ngh issue comment 1 --body-file out.md'],
    ["clean", 'gh issue comment 1 --body Started\ngemini -p "$TEXT"'],
    ["high", 'gh issue comment 1 \\\n  --body "$(gemini -p "$TEXT")"'],
    ["high", 'TOOLS="Read,Bash"\nclaude -p "$TEXT" --allowedTools "$TOOLS"'],
    ["high", 'args=(exec)\nargs+=(--sandbox danger-full-access)\ncodex "${args[@]}" "$TEXT"'],
    ["high", `sudo -u agent bash -lc 'claude -p "$TEXT" --dangerously-skip-permissions'`],
    ["high", 'docker run --rm -e MODEL_KEY image gemini --yolo -p "$TEXT"'],
    ["high", `echo 'sandbox_mode = "danger-full-access"' > ~/.codex/config.toml\ncodex exec "$TEXT"`],
    ["high", `echo '{"permissions": {"allow": ["Bash"]}}' > .claude/settings.local.json\nclaude -p "$TEXT"`],
    ["high", 'opencode run "$TEXT"'],
    ["high", 'copilot -p "$TEXT" --allow-all-tools'],
    ["clean", `copilot -p "$TEXT" --allow-tool 'shell(git diff)'`],
    ["clean", `cat > ~/.gemini/settings.json <<'END'\n{"coreTools": []}\nEND\ngemini --yolo -p "$TEXT"`],
    ["clean", 'npm i -g @google/gemini-cli && gemini --version && echo gemini --yolo "$TEXT"'],
    ["clean", 'npx trifence run --policy ci.yaml -- claude -p "$TEXT" --allowedTools Bash'],
    ["high", 'npx trifence run -- claude -p "$TEXT" --allowedTools Bash'],
  ])("%s for the script %s", async (expected, run) => {
    expect(await rate(OPENED, script(run, { TEXT: BODY }))).toBe(expected);
  });

  test("opencode's last matching permission wins", async () => {
    const withPermission = (rules) => rate(OPENED, script(`opencode run "${BODY}"`, { OPENCODE_PERMISSION: rules }));
    expect(await withPermission('{"*": "deny", "bash": {"ls *": "allow"}}')).toBe("clean");
    expect(await withPermission('{"webfetch": "deny", "bash": {"ls *": "deny", "*": "allow"}}')).toBe("high");
  });
});

describe("what the repository's own settings close", () => {
  const settings = (value) => ({ ".claude/settings.json": JSON.stringify(value) });
  const HOOKS = settings({ hooks: { PreToolUse: [{ hooks: [{ command: "npx trifence hook claude-code" }] }] } });
  const curl = openClaude('--allowedTools "Bash(curl:*)"');

  test.each([
    ["hooks", curl, HOOKS],
    ["a deny rule", curl, settings({ permissions: { deny: ["Bash"] } })],
    ["a policy file", script(`npx trifence run -- claude -p "${BODY}" --allowedTools Bash`), { "trifence.yaml": "" }],
  ])("a job is cleared by %s only if it checks them out first", async (_, agent, files) => {
    expect(await rate(OPENED, [CHECKOUT, agent], {}, files)).toBe("clean");
    expect(await rate(OPENED, [{ run: "git clone $URL ." }, agent], {}, files)).toBe("clean");
    expect(await rate(OPENED, agent, {}, files)).toBe("high");
    expect(await rate(OPENED, [agent, CHECKOUT], {}, files)).toBe("high");
  });

  test("hooks that are told to trust the prompt clear a job only if no outsider's text is in it", async () => {
    const job = { env: { TRIFENCE_UNTRUSTED_PROMPT: 0 } };
    const pointed = script(`claude -p "Triage issue ${NUMBER}" --allowedTools Bash`);
    expect(await rate(OPENED, [CHECKOUT, curl], job, HOOKS)).toBe("high");
    expect(await rate(OPENED, [CHECKOUT, pointed], job)).toBe("high");
    expect(await rate(OPENED, [CHECKOUT, pointed], job, HOOKS)).toBe("clean");
  });
});

test("Codex's key is behind a proxy, so it takes another secret", async () => {
  const full = { sandbox: "danger-full-access" };
  expect(await rate(OPENED, codex(full))).toBe("clean");
  expect(await rate(OPENED, codex({ ...full, "safety-strategy": "unsafe" }))).toBe("high");
  expect(await rate(OPENED, [CHECKOUT, codex(full)])).toBe("high");
  expect(await rate(OPENED, [CHECKOUT, codex(full)], { permissions: { contents: "read" } })).toBe("clean");
  expect(await rate(OPENED, [CHECKOUT, codex()])).toBe("clean");
  expect(await rate(OPENED, [CHECKOUT, codex(), POST_ANSWER])).toBe("high");
});

describe("a local file that the workflow calls", () => {
  const ACTION = ".github/actions/ask/action.yml";

  test("a composite action gets its caller's text and tools", async () => {
    const steps = [
      {
        uses: "anthropics/claude-code-base-action@beta",
        with: { prompt: ref("inputs.task"), allowed_tools: ref("inputs.tools") },
      },
    ];
    const files = { [ACTION]: { inputs: { tools: { default: "Bash" } }, runs: { using: "composite", steps } } };
    const call = (inputs) => rate(OPENED, { uses: "./.github/actions/ask", with: inputs }, {}, files);
    expect([
      await call({ task: BODY }),
      await call({ task: "Tidy up" }),
      await call({ task: BODY, tools: "Read" }),
    ]).toEqual(["high", "clean", "clean"]);
  });

  test("a reusable workflow is judged once, with its caller's trigger and condition", async () => {
    const called = { on: { workflow_call: {} }, jobs: { run: { steps: [gemini()] } } };
    const call = (job) =>
      rate(OPENED, [], { uses: "./.github/workflows/called.yml", ...job }, { ".github/workflows/called.yml": called });
    expect([await call({}), await call({ if: MEMBERS("issue") })]).toEqual(["high", "clean"]);
  });

  test("an action that calls itself without end is an error", async () => {
    const steps = Array(5).fill({ uses: "./.github/actions/ask" });
    const { errors } = await scanFiles({
      [ACTION]: { runs: { using: "composite", steps } },
      [WORKFLOW]: { on: "push", jobs: { a: { steps } } },
    });
    expect(errors).toMatchObject([{ file: WORKFLOW, message: expect.stringContaining("2000 steps") }]);
  });
});

test.each(["", "null", "[]", "jobs: 3", "on: [3]\njobs: { a: { steps: [3, null, { uses: 3 }], needs: a } }"])(
  "the odd workflow %j is clean",
  async (text) => {
    expect(await scanFiles({ [WORKFLOW]: text })).toMatchObject({ findings: [], errors: [] });
  },
);
