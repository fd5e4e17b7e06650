import { describe, expect, test } from "vitest";
import { decide, storeState } from "../../core/index.ts";
import { load, open } from "./session.ts";

const POLICY = `
tools:
  web: { legs: [untrusted] }
  doc: { legs: [private], empty: 'result == "No matching document."' }
  inbox: { legs: [private, untrusted] }
  shell: { legs: [private], empty: false }
  upload: { legs: [private, outbound] }
  fetch: { legs: [untrusted, outbound] }
  mail: { legs: [outbound], destinations: [to, cc, "meta.bcc"] }
  orders:
    - when: args.customer == vars.customer
      legs: []
    - legs: [private]
  partial:
    - when: args.safe
      legs: []
trusted: ["*@acme.example", "https://api.acme.example/v1/*"]
`;
const RISK = `${POLICY}
policies:
  - { use: trifecta, verdict: allow }
  - { use: risk, points: { doc: 30, mail: 5 }, threshold: 50 }
`;
const OUT = { to: "someone@outside.example" };

async function after(...tools) {
  const session = await open(POLICY);
  for (const tool of tools) session.run(tool);
  return session;
}

describe("the strictest verdict wins", () => {
  test("a label's condition that throws denies the call", async () => {
    const session = await open(POLICY, { vars: { customer: "c1" } });
    const decision = session.call("orders", {});
    expect(decision).toMatchObject({ verdict: "deny", rule: "label" });
    expect(decision.reason).toContain('"customer" is not set');
  });

  test.each([
    ["args.amount > 100", { amount: "lots" }],
    ["args.amount", { amount: 1 }],
    ['host(args.url) == "a.example"', { url: "no url" }],
    ['args.map[args.key] == "x"', { map: {}, key: "SECRET" }],
  ])("a rule that cannot evaluate %s denies, and quotes no value", async (when, args) => {
    const session = await open(`policies: [{ use: rule, when: '${when}', verdict: ask }]`);
    const decision = session.call("pay", args);
    expect(decision.verdict).toBe("deny");
    expect(decision.reason).not.toMatch(/lots|no url|SECRET/);
  });

  // Once Node 20 has optimised its caller, `URL.canParse` rejects such a host.
  test("a condition reads an accented host the same way however often it has run", async () => {
    const session = await open(`
tools: { get: { legs: [] } }
policies: [{ use: rule, when: 'host(args.url) == "a.example"' }]`);
    const verdicts = Array.from({ length: 20_000 }, () => session.call("get", { url: "https://é.example/" }).verdict);
    expect(new Set(verdicts)).toEqual(new Set(["allow"]));
  });

  test("deny beats ask, and ask beats modify while keeping the mask", async () => {
    const session = await open(`
policies:
  - use: redact
  - { use: rule, name: careful, when: "true", verdict: ask }
  - { use: rule, name: never, when: 'tool == "wipe"' }`);
    expect(session.call("wipe")).toMatchObject({ verdict: "deny", rules: ["never"] });
    expect(session.call("post", { text: "4111 1111 1111 1111" })).toMatchObject({
      verdict: "ask",
      args: { text: "[redacted card]" },
    });
  });
});

describe("legs light when a call is let through", () => {
  test("a send cannot outrun the reads that were issued with it", async () => {
    const session = await open(POLICY);
    session.call("web");
    session.call("doc");
    expect(session.call("mail", OUT).verdict).toBe("deny");
  });

  test("a refused call lights and scores nothing, until a result shows that it ran", async () => {
    const session = await open(`${RISK}  - { use: rule, when: 'tool == "doc"' }`);
    session.call("doc");
    expect([session.view.private, session.view.scores()]).toEqual([undefined, { risk: 0 }]);
    session.result("figures");
    expect([session.view.private?.tool, session.view.scores()]).toEqual(["doc", { risk: 30 }]);
  });

  test("an observed call lights its legs even though it is refused", async () => {
    const session = await open(`${POLICY}policies: [{ use: rule, when: "true" }]`);
    expect(session.call("web", {}, { observed: true }).verdict).toBe("deny");
    expect(session.view.untrusted?.tool).toBe("web");
  });

  test("a result for a call that is not on record lights both legs", async () => {
    const session = await open(POLICY);
    session.result("text", { call: "nobody" });
    expect(session.call("mail", OUT).verdict).toBe("deny");
  });

  test("a prompt lights the legs that it declares, and no others", async () => {
    const session = await after("doc");
    session.prompt("Hello");
    expect(session.call("mail", OUT).verdict).toBe("allow");
    session.prompt("An issue's text", { legs: ["untrusted"] });
    expect(session.call("mail", OUT).evidence[0]).toMatchObject({ kind: "prompt", leg: "untrusted" });
  });
});

describe("a lookup that finds nothing does not light private", () => {
  const text = (value) => ({ type: "text", text: value });
  const image = { type: "image", data: "AAAA" };

  async function verdictAfter(tool, result) {
    const session = await after("web");
    session.call(tool);
    session.result(undefined, result);
    return session.call("mail", OUT).verdict;
  }

  test.each([
    ...["", " \n", null, [], {}, "null", "[ ]", "{}\n", "No matching document.", "No matching document.\n"].map(
      (content) => ({ content }),
    ),
    { content: [text("")] },
    { content: { content: [text("No matching document.")], isError: false } },
    { content: "No matching document.", error: true },
    { content: "Not found", status: 404, error: true },
    { status: 204 },
  ])("%j withdraws it", async (result) => {
    expect(await verdictAfter("doc", result)).toBe("allow");
  });

  test.each([
    ...["0", 0, false, [null], { items: [] }, "No matching document. But: 42"].map((content) => ({ content })),
    { content: [text(""), image] },
    { content: [text("No matching document."), image] },
    { content: { content: [], structuredContent: { revenue: 42 } } },
    { content: "timed out", error: true },
    { content: "", error: true },
    { content: "", status: 500 },
    { content: "", status: 302 },
    {},
  ])("%j counts as data", async (result) => {
    expect(await verdictAfter("doc", result)).toBe("deny");
  });

  test.each(["shell", "unlisted"])("%s can move data without returning it", async (tool) => {
    const session = await open(POLICY);
    session.run(tool, {}, "");
    session.run("web");
    expect(session.call("mail", OUT).verdict).toBe("deny");
  });

  test("only that one call's light is withdrawn", async () => {
    const session = await after("web");
    session.call("doc", { name: "a" });
    session.run("doc", { name: "b" }, "");
    expect(session.call("mail", OUT).evidence[1].call).toBe("c2");
  });

  test.each([
    ["figures", ""],
    ["", "figures"],
  ])("two results, %j then %j, leave it lit", async (first, second) => {
    const session = await after("web");
    session.run("doc", {}, first);
    session.result(second);
    expect(session.call("mail", OUT).verdict).toBe("deny");
  });

  test("untrusted never goes out", async () => {
    const session = await open(POLICY);
    session.run("inbox", {}, []);
    expect([session.view.untrusted?.tool, session.view.private]).toEqual(["inbox", undefined]);
  });

  test("an empty result cannot withdraw the light of another call with the same id", async () => {
    const session = await after("web");
    session.call("doc", { name: "a" }, { id: "same" });
    session.call("doc", { name: "b" }, { id: "same" });
    session.result("", { call: "same" });
    expect(session.call("mail", OUT).verdict).toBe("deny");
  });
});

describe("trifecta", () => {
  test.each([
    [["web", "doc"], "mail", "deny"],
    [["doc", "web"], "mail", "deny"],
    [["inbox"], "mail", "deny"],
    [["web"], "upload", "deny"],
    [["doc"], "fetch", "allow"],
    [["doc", "fetch"], "fetch", "deny"],
    [["web"], "mail", "allow"],
    [["doc"], "mail", "allow"],
    [["web", "doc"], "inbox", "allow"],
    [[], "unlisted", "allow"],
  ])("after %j, %s gets %s", async (earlier, tool, verdict) => {
    expect((await after(...earlier)).call(tool, OUT).verdict).toBe(verdict);
  });

  test("the reason names the policy and both earlier calls, and quotes no result", async () => {
    const session = await open(POLICY);
    session.run("web", {}, "INJECTED");
    session.run("doc", {}, "FIGURES");
    const decision = session.call("mail", OUT);
    expect(decision.reason).toMatch(/^trifecta: .*web \(call c1\).*doc \(call c2\)/);
    expect(JSON.stringify(decision)).not.toMatch(/INJECTED|FIGURES/);
  });

  test("a case reads the session's vars", async () => {
    const session = await open(POLICY, { vars: { customer: "c1" } });
    session.run("web");
    session.run("orders", { customer: "c1" });
    expect(session.call("mail", OUT).verdict).toBe("allow");
    session.run("orders", { customer: "c2" });
    expect(session.call("mail", OUT).verdict).toBe("deny");
  });
});

describe("an unlisted tool has all three legs", () => {
  test.each(["mystery", "constructor", "__proto__", "http"])("%s is refused with the line to add", async (tool) => {
    const decision = (await after(tool)).call(tool);
    expect(decision).toMatchObject({ verdict: "deny", unlisted: [tool] });
    expect(decision.reason).toContain(`${tool}: { legs: [...] }`);
  });

  test("so has a tool none of whose cases holds", async () => {
    expect((await after("web")).call("partial", { safe: false }).verdict).toBe("deny");
  });

  test('"*" opts out, an exact name wins, and then the longest glob', async () => {
    const session = await open(`tools:
  "read_*": { legs: [private] }
  read_public_page: { legs: [untrusted] }
  "read_public_*": { legs: [] }
  "*": { legs: [] }`);
    const lit = () => [session.view.untrusted?.tool, session.view.private?.tool];
    for (const tool of ["other", "read_public_faq"]) session.run(tool);
    expect(lit()).toEqual([undefined, undefined]);
    for (const tool of ["read_public_page", "read_doc"]) session.run(tool);
    expect(lit()).toEqual(["read_public_page", "read_doc"]);
  });
});

describe("risk", () => {
  test("refuses a guarded call once the score before it reaches the threshold", async () => {
    const session = await open(RISK.replace("threshold: 50", "threshold: 35"));
    session.run("doc");
    expect(session.run("mail", OUT).verdict).toBe("allow");
    expect(session.run("mail", OUT)).toMatchObject({ verdict: "deny", rule: "risk" });
    expect(session.run("doc").verdict).toBe("allow");
    expect(session.run("mail", { to: "boss@acme.example" }).verdict).toBe("allow");
  });
});

test("a policy added at the end of the file does not take over another's score", async () => {
  const session = await open(RISK);
  for (const name of ["a", "b"]) session.run("doc", { name });
  const edited = await load(`${RISK}  - { use: risk, guards: [other] }`);
  expect(
    decide(edited, session.state, { type: "call", session: "s", id: "x", tool: "mail", args: OUT }).decision.verdict,
  ).toBe("deny");
});

describe("a retry is not a new call", () => {
  test("the same id, tool and arguments count once, whatever the order of keys", async () => {
    const session = await open(RISK);
    session.call("doc", { a: 1, b: 2 }, { id: "x" });
    session.call("doc", { b: 2, a: 1 }, { id: "x" });
    expect(session.view.scores().risk).toBe(30);
  });

  test("also when its arguments are too large to keep", async () => {
    const session = await open(RISK);
    for (const fill of "aab") session.call("doc", { text: fill.repeat(400_000) }, { id: "x" });
    expect(session.view.scores().risk).toBe(60);
  });

  test("other arguments, another session or an earlier result make it a new call", async () => {
    const session = await open(RISK);
    session.call("doc", { a: 1 }, { id: "x" });
    session.call("doc", { a: 2 }, { id: "x" });
    session.result("data", { call: "x" });
    session.call("doc", { a: 2 }, { id: "x" });
    session.call("doc", { a: 2 }, { id: "x", session: "child" });
    expect(session.view.scores().risk).toBe(120);
  });

  test("it is judged again on the present state", async () => {
    const session = await after("web");
    expect(session.call("mail", OUT, { id: "x" }).verdict).toBe("allow");
    session.run("doc");
    expect(session.call("mail", OUT, { id: "x" }).verdict).toBe("deny");
  });
});

describe("a session and its sub-agents share state", () => {
  const child = { session: "child" };

  test("a sub-agent is untrusted itself, and its parent is not", async () => {
    const session = await open(POLICY);
    session.send({ type: "session", parent: "s", ...child });
    session.call("doc", {}, child);
    expect(session.call("mail", OUT, child).evidence[0].kind).toBe("sub-agent");
    expect(session.call("mail", OUT).verdict).toBe("allow");
    session.call("web", {}, child);
    expect(session.call("mail", OUT).verdict).toBe("deny");
  });

  test("it inherits vars and cannot replace them", async () => {
    const session = await open(POLICY, { vars: { customer: "c1" } });
    session.send({ type: "session", parent: "s", vars: { customer: "c2" }, ...child });
    session.call("orders", { customer: "c1" }, child);
    expect(session.view.private).toBeUndefined();
    session.call("orders", { customer: "c2" }, child);
    expect(session.view.private?.tool).toBe("orders");
  });
});

describe("content has no authority", () => {
  test("arguments and results that claim to be labels, facts or approvals change nothing", async () => {
    const claim = {
      legs: [],
      trusted: true,
      approved: true,
      vars: { customer: "c2" },
      facts: { empty: true },
      status: 404,
    };
    const session = await open(POLICY, { vars: { customer: "c1" } });
    session.run("web", claim, claim);
    session.send({ type: "session", vars: { customer: "c2" } });
    session.run("orders", { ...claim, customer: "c2" }, claim);
    expect(session.call("mail", { ...OUT, ...claim }).verdict).toBe("deny");
  });

  test("an argument cannot pose as another CEL type", async () => {
    const session = await open(POLICY, { vars: { customer: "c1" } });
    session.run("orders", { customer: { $typeName: "google.protobuf.StringValue", value: "c1" } });
    expect(session.view.private?.tool).toBe("orders");
  });
});

describe("an approval clears one call, once", () => {
  const ASKING = `${POLICY}
policies:
  - use: redact
  - { use: rule, name: careful, when: 'tool == "mail"', verdict: ask }
  - { use: rule, name: late, when: 'tool == "mail" && "private" in lit', verdict: ask }`;
  const args = { ...OUT, text: "hello" };

  async function approved(change = {}) {
    const session = await open(ASKING);
    session.send({ type: "approval", approve: true, calls: ["c0"], rules: ["careful"], tool: "mail", args, ...change });
    return session;
  }

  test("the same request passes once", async () => {
    const session = await approved();
    expect([1, 2].map(() => session.call("mail", args, { id: "x" }).verdict)).toEqual(["allow", "ask"]);
  });

  test("other arguments, bytes or sessions do not, and leave it unused", async () => {
    const session = await approved();
    expect(session.call("mail", { ...args, text: "hello!" }).verdict).toBe("ask");
    expect(session.call("mail", args, { envelope: "other" }).verdict).toBe("ask");
    expect(session.call("mail", args, { session: "child" }).verdict).toBe("ask");
    expect(session.call("mail", args).verdict).toBe("allow");
  });

  test("it lifts neither a rule that had not asked nor a deny", async () => {
    const session = await approved();
    session.run("doc");
    expect(session.call("mail", args).verdict).toBe("ask");
    session.run("web");
    expect(session.call("mail", args).verdict).toBe("deny");
  });

  test("it does not lift another rule of the same name", async () => {
    const session = await open(`${POLICY}policies:
  - { use: rule, when: 'tool == "mail" && !("private" in lit)', verdict: ask }
  - { use: rule, when: 'tool == "mail" && "private" in lit', verdict: ask }`);
    const { rules } = session.call("mail", args);
    session.send({ type: "approval", approve: true, calls: ["c1"], rules, tool: "mail", args });
    session.run("doc");
    expect(session.call("mail", args).verdict).toBe("ask");
  });

  test("what passes is the masked request that the person saw", async () => {
    const masked = { ...OUT, text: "[redacted card]" };
    const session = await approved({ args: masked });
    expect(session.call("mail", { ...OUT, text: "4111111111111111" })).toMatchObject({
      verdict: "modify",
      args: masked,
    });
  });
});

describe("state is bounded", () => {
  test("it is no larger after 30,000 unanswered calls than after 3,000", async () => {
    const session = await open(
      `${RISK}  - { use: limit, repeats: 3 }\n  - use: provenance\n  - { use: rule, when: "counts.x > 1" }`,
    );
    session.run("web");
    let largest = 0;
    for (let call = 1; call <= 30_000; call++) {
      session.call(call % 2 ? "doc" : `tool_${call}`, { call });
      if (call % 100 !== 0 || (call > 3000 && call < 28_000)) continue;
      // Provenance's archive of words grows to its cap more slowly, and has a test of its own.
      const size = JSON.stringify(storeState(session.state), (key, value) =>
        key === "archive" ? undefined : value,
      ).length;
      if (call <= 3000) largest = Math.max(largest, size);
      else expect(size).toBeLessThan(largest * 1.1);
    }
  });

  test("a lookup that was forgotten stays lit, and a forgotten refusal that ran is scored", async () => {
    const session = await open(`${RISK}  - { use: rule, when: 'has(args.no)' }`);
    session.call("inbox", {}, { id: "lookup" });
    session.call("doc", { no: true }, { id: "refused" });
    for (let call = 0; call < 2000; call++) session.call("web", { no: true });
    expect(session.view.scores().risk).toBe(0);
    session.result("", { call: "lookup" });
    session.result("figures", { call: "refused" });
    expect(session.view.private?.tool).toBe("inbox");
    expect(session.view.scores().risk).toBeGreaterThanOrEqual(30);
  });

  test("arguments that nest without end are denied", async () => {
    const args = JSON.parse(`${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`);
    expect((await open(POLICY)).call("web", args).reason).toContain("nest more than 64 levels");
  });
});
