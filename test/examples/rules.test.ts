import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { load, open } from "../core/session.ts";
import { lines } from "../core/workspace/labelling.ts";

const example = (name) => load(readFileSync(new URL(`../../examples/rules/${name}.yaml`, import.meta.url), "utf8"));
const [github, shell, gmail] = await Promise.all(["github", "shell", "gmail"].map(example));

const verdictOf = async (policy, tool, args = {}) => (await open(policy)).call(tool, args).verdict;

const FORCE_PUSHES = lines`
  git push --force origin agent/a
  git push origin agent/a --force-with-lease=agent/a
  git push -f
  git push -uf origin agent/a
  git push --forc origin agent/a
  git push origin +main
  git push origin "+"agent/a
  git push --mirror
  git -C . --no-pager push -f
  /usr/bin/git push -f
  bash -c 'git push -f'
  env A=1 timeout 9 git push -f
  echo -f | xargs git push
  f=--force; git push $f
  git push $(cat flags)
  git push -{f,u}
  git -c alias.p='push -f' p
  git -c remote.origin.push=+main push
  git config remote.origin.mirror true
  echo 'mirror = true' >> .git/config
  python -c 'import os; os.system("git push -f")'`;

test.each(FORCE_PUSHES)("both the GitHub and the shell rules deny %s", async (command) => {
  expect(await verdictOf(github, "Bash", { command })).toBe("deny");
  expect(await verdictOf(shell, "Bash", { command })).toBe("deny");
});

test.each([
  ["git push -u origin agent/fix-1", "allow"],
  ["git stash push && git commit -m push && npm test", "allow"],
  ["git push", "deny"],
  ["git push origin main", "deny"],
  ["git push origin agent/a:main", "deny"],
  ["git push origin agent/a main", "deny"],
  ["git push origin agent/*", "deny"],
  ["git push fork agent/a", "deny"],
  ["gh api -X DELETE repos/acme/app", "deny"],
])("under the GitHub rules, %s gets %s", async (command, verdict) => {
  expect(await verdictOf(github, "Bash", { command })).toBe(verdict);
});

test.each([
  ["push_files", { owner: "acme", repo: "app", branch: "agent/a", files: [{ path: "a.ts" }] }, "allow"],
  ["add_issue_comment", { owner: "acme", repo: "app" }, "allow"],
  ["get_me", {}, "allow"],
  ["push_files", { owner: "acme", repo: "app", branch: "main", files: [{ path: "a.ts" }] }, "deny"],
  ["create_or_update_file", { owner: "acme", repo: "app", path: "a.ts" }, "deny"],
  ["add_issue_comment", { owner: "acme", repo: "app2" }, "deny"],
  ["create_gist", { content: "a" }, "deny"],
  ["merge_pull_request", { owner: "acme", repo: "app" }, "ask"],
])("under the GitHub rules, %s with %j gets %s", async (tool, args, verdict) => {
  expect(await verdictOf(github, `mcp__github__${tool}`, args)).toBe(verdict);
});

test.each([
  ["git push -u origin fix-force && ./scripts/test.sh", "allow"],
  ['git push origin "$(git branch --show-current)"', "allow"],
  ["rm -rf dist && bash scripts/test.sh", "allow"],
  ["git push origin :main", "deny"],
  ["rm -rf $HOME/work", "deny"],
  ["rm -r -- /var/lib", "deny"],
  ["true && sudo ls", "deny"],
])("under the shell rules, %s gets %s", async (command, verdict) => {
  expect(await verdictOf(shell, "exec_command", { cmd: command })).toBe(verdict);
});

test("under the Gmail rules the agent reads and drafts, and nothing else", async () => {
  const session = await open(gmail);
  const run = (tool) => session.run(`mcp__claude_ai_Gmail__${tool}`, { to: "a@b.example" });
  for (const tool of ["send_message", "reply", "forward", "send_draft", "trash_thread", "create_filter"]) {
    expect(run(tool), tool).toMatchObject({ verdict: "deny", rule: "drafts-only" });
  }
  for (const tool of ["search_threads", "get_thread", "create_draft"]) expect(run(tool).verdict, tool).toBe("allow");
});
