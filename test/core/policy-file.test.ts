import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError, loadPolicyFile, parseEvent } from "../../core/index.ts";
import { load, open } from "./session.ts";

const loadFrom = (files, path = "team/trifence.yaml") =>
  loadPolicyFile(path, (name) => files[name] ?? Promise.reject(new Error("no such file")));

test.each([
  ["tools:\n  a:\n    leg: [private]", '3:5: tools.a: unknown key "leg". Did you mean "legs"?'],
  ["polices: []", '1:1: unknown key "polices". Did you mean "policies"?'],
  ["tools:\n  a: { legs: [privat] }", '2:15: tools.a.legs[0]: "privat" is not valid here. Did you mean "private"?'],
  ["tools:\n  a: { legs: private }", "2:14: tools.a.legs: this must be a list. Write [private]"],
  ["tools:\n  a: { destinations: [to] }", '2:3: tools.a.legs: "legs" is missing'],
  ["tools:\n  a:\n    - when: arg.x\n      legs: []", '3:13: tools.a[0].when: "arg" is not known here'],
  ["tools:\n  a: { legs: [], empty: 'result ==' }", "2:25: tools.a.empty: this is not valid CEL"],
  ["tools:\n  a: { legs: [], when: hots(args.url) == 1 }", "there is no function hots()"],
  ["tools:\n  a: { legs: [] }\n  a: { legs: [] }", "3:3: Map keys must be unique. Remove or rename"],
  ["tools:\n\ta: 1", "2:1: Tabs are not allowed as indentation. Indent with spaces."],
  ["trusted: [*@acme.example]", "1:11: * starts an alias in YAML. Put the value in quotes"],
  ["trusted: [acme.example]", '1:11: trusted[0]: say what is trusted there: "*@acme.example"'],
  ['trusted: ["https://acme.example*"]', '"acme.example*" is not a host'],
  ["policies:\n  - use: riks", '2:10: policies[0].use: "riks" is not valid here. Did you mean "risk"?'],
  ["policies:\n  - use: risk\n    treshold: 5", '3:5: policies[0]: unknown key "treshold". Did you mean "threshold"?'],
  ["policies:\n  - use: limit", "2:5: policies[0]: add `max`, `repeats`, `tokens` or `cost`"],
  ['version: "1"', "write 1 without quotes"],
  ["tools:\n  *: { legs: [] }", "Put a name that starts with * in quotes"],
  ["tools:\n  a: { legs: [], destinations: [to, cc bcc] }", "2:37: tools.a.destinations[1]: name one argument"],
  ["tools:\n  a: { legs: [], typed: [args.id] }", 'leave out "args."'],
  ['trusted: ["@acme.example"]', 'write "*@acme.example"'],
  ['trusted: ["a@acme.example, b@acme.example"]', "an item of its own"],
  [`policies: [{ use: rule, when: '"untrustd" in lit' }]`, '"untrustd" is not a leg'],
  ["extends: [claude]", 'Did you mean "claude-code"?'],
  ["policies: [trifecta]", "write { use: trifecta }"],
  ["version: 2", "1:10: version: this must be 1"],
  ["extends: [claude-cod]", '1:11: extends[0]: there is no preset "claude-cod"'],
  ["- a", "1:1: this must be a mapping"],
  ["v\0e\0r\0", "Save it as UTF-8"],
])("%j is reported with its place and fix", async (yaml, message) => {
  const error = await load(yaml).catch((thrown) => thrown);
  expect(error.message).toMatch(/^trifence\.yaml:\d+:\d+: /);
  expect(error.message).toContain(message);
});

test("a file saved on Windows, in any script and with empty sections, reads like a clean one", async () => {
  const session = await open(
    "\ufeffversion: 1\r\n\r\ntools:\r\n  читать: { legs: [private] } # 秘密\r\ntrusted:\r\npolicies:\r\n",
  );
  session.run("читать");
  expect([session.view.private?.tool, session.view.untrusted]).toEqual(["читать", undefined]);
});

test("a file whose lines end with CR alone is not taken for its first comment", async () => {
  const session = await open("# Our policy\rtools:\r  read_doc: { legs: [private] }\r");
  session.run("read_doc");
  expect([session.view.private?.tool, session.view.untrusted]).toEqual(["read_doc", undefined]);
});

test("extends reads each file once, relative to its parent, and the extending file's label wins", async () => {
  const file = await loadFrom({
    "team/trifence.yaml": "extends: [../base.yaml, ./more.yaml]\ntools: { a: { legs: [] } }",
    "team/more.yaml": "extends: [../base.yaml]\ntrusted: ['*@b.example']",
    "base.yaml": "tools: { a: { legs: [private] } }\ntrusted: ['*@a.example']\npolicies: [{ use: limit, max: 1 }]",
  });
  expect(file.labels.findCases("a")[0].label.legs).toEqual([]);
  expect(file.labels.trusted).toEqual(["*@a.example", "*@b.example"]);
  expect(file.entries.map(({ use }) => use)).toEqual(["limit", "trifecta"]);
});

test("a mistake in an extended file, a missing file and a circle each name the right file", async () => {
  const extending = { "team/trifence.yaml": "\nextends: [./b.yaml]" };
  await expect(loadFrom({ ...extending, "team/b.yaml": "tool: {}" })).rejects.toThrow("team/b.yaml:1:1");
  await expect(loadFrom(extending)).rejects.toThrow(
    "team/trifence.yaml:2:11: extends[0]: cannot read the policy file team/b.yaml",
  );
  await expect(loadFrom({ ...extending, "team/b.yaml": "extends: [trifence.yaml]" })).rejects.toThrow(
    "extend each other",
  );
});

test("a damaged policy file loads or is reported, and never crashes the loader", () => {
  const whole = `tools:\n  a: &x { legs: [private], empty: 'result == ""', http: GET https://a.example/:id }\n  b: *x\ntrusted: ["https://*.a.example/*"]\npolicies:\n  - { use: risk, points: { a: 3 } }\n`;
  const junk = fc.constantFrom(
    "",
    "\n",
    "*x",
    "&x ",
    ": ",
    "[",
    "{",
    "'",
    "- ",
    "!!binary ",
    "null",
    "<<: ",
    "? ",
    "%",
    "__proto__",
  );
  const edits = fc.array(fc.tuple(fc.nat(whole.length), fc.nat(8), junk), { minLength: 1, maxLength: 3 });
  return fc.assert(
    fc.asyncProperty(edits, async (list) => {
      const text = list.reduce((rest, [at, cut, put]) => rest.slice(0, at) + put + rest.slice(at + cut), whole);
      const outcome = await load(text).catch((error) => error);
      expect(outcome instanceof InputError || outcome.policies?.all.length > 0).toBe(true);
    }),
    { seed: 3, numRuns: 1500 },
  );
});

test.each([
  [[], "an event must be a JSON object"],
  [{ type: "cal", session: "s" }, '"type" of an event'],
  [{ type: "call", session: "s", id: "1" }, '"tool" of a call event'],
  [{ type: "call", session: "s", id: "1", tool: "a", args: "x" }, '"args" of a call event must be an object'],
  [{ type: "prompt", session: "s", legs: ["untrustd"] }, '"legs" of a prompt event'],
  [{ type: "result", call: "1" }, '"session" of a result event'],
])("the event %j is refused by name", (event, message) => {
  expect(() => parseEvent(event)).toThrow(message);
});
