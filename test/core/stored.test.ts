import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { apply, applyStored, decide, newState, restoreState } from "../../core/index.ts";
import { load } from "./session.ts";

// The v1 files are as the first release wrote them. Never write them again: users' stored sessions must still open.
const read = (name) => readFileSync(new URL(`stored/${name}`, import.meta.url), "utf8");
const file = await load(read("trifence.yaml"));
const log = () =>
  read("v1.log.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const OPENERS = {
  snapshot: () => restoreState(JSON.parse(read("v1.snapshot.json"))),
  log() {
    const state = newState();
    for (const step of log()) applyStored(state, step);
    return state;
  },
  transcript() {
    const state = newState();
    for (const { event } of log()) apply(state, decide(file, state, event));
    return state;
  },
};

test.each(Object.keys(OPENERS))("a version 1 %s gives the verdicts that it gave when it was stored", (form) => {
  const state = OPENERS[form]();
  const rulesFor = (tool, args) =>
    decide(file, state, { type: "call", session: "s", id: "x", tool, args }).decision.rules;
  for (const name of ["ann", "bo", "boss"]) expect(rulesFor("mail", { to: `${name}@shop.example` })).toBeUndefined();
  expect(rulesFor("mail", { to: "ok@out.example" })).toBeUndefined();
  expect(rulesFor("mail", { to: "drop@evil.example" })).toEqual(["trifecta", "provenance"]);
  expect([rulesFor("close", { id: 24 }), rulesFor("close", { id: 13 })]).toEqual([undefined, ["provenance"]]);
  expect([rulesFor("ticket", { n: 1 }), rulesFor("contacts", {})]).toEqual([["limit"], ["two-lookups"]]);
  expect([rulesFor("report", {}), rulesFor("wipe", {})]).toEqual([["risk"], ["added"]]);
});
