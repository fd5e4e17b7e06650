import { expect, test } from "vitest";
import { open } from "./session.ts";

test("a send after untrusted text and private data is denied", async () => {
  const session = await open(
    "tools: { web: { legs: [untrusted] }, doc: { legs: [private] }, mail: { legs: [outbound] } }",
  );
  session.run("web");
  session.run("doc");
  expect(session.call("mail")).toMatchObject({ verdict: "deny", rule: "trifecta" });
});
