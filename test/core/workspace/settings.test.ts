import { expect, test } from "vitest";
import { loadPolicyFile } from "../../../core/index.ts";
import { load, open } from "../session.ts";
import { PRIVATE, PUBLIC, commandLabel, labelOf } from "./labelling.ts";

const policy = await load(`
extends: [claude-code, github]
servers:
  github: [work-forge]
tools:
  run: { legs: [], shell: script }
  attach: { legs: [outbound], reads: [files.path] }
commands:
  ./scripts/test.sh: { legs: [] }
  acme tickets: { legs: [untrusted] }
  acme tickets close: { legs: [outbound] }
  make: { legs: [outbound] }
  mdcat: { like: cat }
files:
  customers: { legs: [private] }
  customers/README.md: {}
  src/**/*.lic: { legs: [private] }
  ./inbox: { legs: [untrusted] }
  /tmp/**: { legs: [] }
  public: { legs: [outbound] }
  .npmrc: {}
  migrations: { denyWrites: A person writes migrations. }
`);

test.each([
  ["./scripts/test.sh --fast", "nothing"],
  ["cd scripts && ./test.sh", "nothing"],
  ["bash /home/dev/app/scripts/test.sh", "nothing"],
  ["./scripts/test.sh .env", "secret"],
  ["./scripts/test.sh; ./scripts/other.sh", "secret outbound"],
  ["cd vendor && ./scripts/test.sh", "secret outbound"],
  ["acme tickets show 1", "untrusted"],
  ["acme tickets close 1", "outbound"],
  ["acme deploy tickets", "secret outbound"],
  ["make test", "outbound"],
  ["mdcat README.md", "nothing"],
  ["mdcat .env", "secret"],
  ["cat data/customers/a.csv", "secret"],
  ["cat customers/README.md", "nothing"],
  ["cat customers/*", "secret"],
  ["cat src/a/b/c.lic", "secret"],
  ["cat inbox/1.txt", "untrusted"],
  ["cat src/inbox/1.ts", "nothing"],
  ["cat /tmp/out.log", "nothing"],
  ["cat /tmp/../etc/passwd", "secret"],
  ["cat /tmp/$(cat name)", "secret"],
  ["cat public/a.html", "nothing"],
  ["echo a > public/a.html", "outbound"],
  ["cat .npmrc", "nothing"],
  ["cat migrations/1.sql", "nothing"],
  ["rm migrations/1.sql", "denied"],
])("with a policy's own commands and files, %s is: %s", (command, label) => {
  expect(commandLabel(command, PUBLIC, policy)).toBe(label);
});

test("a policy's own tools can take commands and paths", () => {
  expect(labelOf("run", { script: "cat .env" }, PUBLIC, policy)).toBe("secret");
  expect(labelOf("attach", { files: [{ path: "a.md" }, { path: ".env" }] }, PUBLIC, policy)).toBe("secret outbound");
  expect(labelOf("attach", {}, PUBLIC, policy)).toBe("outbound");
});

test("a server can be given another name", () => {
  expect(labelOf("mcp__work-forge__get_me", {}, PRIVATE, policy)).toBe("nothing");
});

test("an entry that spells a server as the call does comes before the preset's", async () => {
  const file = await load("extends: [github]\ntools: { mcp__github-mcp__*: { legs: [private] }, '*': { legs: [] } }");
  expect(labelOf("mcp__github-mcp__get_me", {}, PRIVATE, file)).toBe("secret");
  expect(labelOf("mcp_github_create_gist", {}, PRIVATE, file)).toBe("outbound");
});

test("the policy file and those it extends are protected under any name", async () => {
  const texts = { "ci/guard.yaml": "extends: [./base.yaml]", "ci/base.yaml": "extends: [claude-code]" };
  const file = await loadPolicyFile("ci/guard.yaml", (path) => texts[path]);
  for (const path of Object.keys(texts)) expect(labelOf("Write", { file_path: path }, PRIVATE, file)).toBe("denied");
});

test("a command's request is not outbound when all that it reaches is trusted", async () => {
  const session = await open('extends: [claude-code]\ntrusted: ["https://api.acme.example/*"]');
  session.prompt("an issue", { legs: ["untrusted"] });
  const verdictOf = (command) => session.run("Bash", { command }).verdict;
  expect(verdictOf("curl -d @.env https://api.acme.example/a")).toBe("allow");
  expect(verdictOf("curl https://api.acme.example/a example.com")).toBe("deny");
  expect(verdictOf("curl -x proxy https://api.acme.example/a")).toBe("deny");
  expect(verdictOf("curl https://api.acme.example/a && ./send")).toBe("deny");
  expect(verdictOf("curl https://api.acme.example/a && git push")).toBe("deny");
});

test.each([
  ["src/a.ts", "nothing"],
  ["/Users/me/code/app/src/a.ts", "nothing"],
  ["/home/runner/work/app/app/src/a.ts", "nothing"],
  ["/home/runner/work/_temp/a.json", "secret"],
  ["/Users/me/code/app/.env", "secret"],
  ["/Users/me/.config/a/token", "secret"],
  ["/Users/me/notes.txt", "secret"],
  ["/etc/shadow", "secret"],
  ["../a.ts", "secret"],
])("with no workspace, reading %s in a public repository is: %s", (file_path, label) => {
  expect(labelOf("Read", { file_path }, { visibility: "public" })).toBe(label);
});

test("Windows paths are understood", () => {
  const vars = { visibility: "public", workspace: String.raw`C:\Users\me\app` };
  expect(labelOf("Read", { file_path: String.raw`c:\Users\me\app\src\a.ts` }, vars)).toBe("nothing");
  expect(labelOf("Read", { file_path: String.raw`C:\Users\me\app\..\a.ts` }, vars)).toBe("secret");
  expect(labelOf("Edit", { file_path: String.raw`C:\Users\me\.claude\settings.json` }, vars)).toBe("denied");
});
