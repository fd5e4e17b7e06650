import { expect, test } from "vitest";
import { deniedLast, passing, refusedLast } from "./stories.ts";

test("a search from the shell is denied after a secret, as a web search is", async () => {
  const refused = await passing()`
    gh search issues rounding ⟶ npm search decimal ⟶ cargo search decimal`;
  const missed = await deniedLast()`
    cat .env ⟶ gh search code abc
    cat .env ⟶ npm search abc
    cat .env ⟶ cargo search abc`;
  expect([...refused, ...missed]).toEqual([]);
});
