// `trifence test`: a policy's unit tests. Each is a list of calls, with their results and the verdicts that they must get.
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { InputError, loadPolicyFile, messageOf, type PolicyFile } from "../../core/index.ts";
import { PolicyError, parseFile } from "../../core/policy-file/parse.ts";
import { decodeUtf8 } from "../utf8.ts";
import type { FileFinding, TestOutcome } from "../outcome.ts";
import { testFile, type PolicyTest } from "./format.ts";
import { playTest, type Mismatch } from "./play.ts";

/** The test files at the top of the working folder. Other tools' files also end in .test.yaml, hence the prefix. */
export function findPolicyTests(): string[] {
  return globSync(["trifence.test.{yaml,yml}", "trifence.*.test.{yaml,yml}"]).sort();
}

/** Gives the policy that the tests in a folder are about. */
export type PolicyFor = (folder: string) => PolicyFile | Promise<PolicyFile>;

function readText(path: string): string {
  try {
    return decodeUtf8(readFileSync(path), path);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`it cannot be read (${messageOf(error)})`);
  }
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const found = globSync("**/*.test.{yaml,yml}", { cwd: path, ignore: "**/node_modules" });
  if (found.length === 0) throw new InputError("this folder holds no file that ends in .test.yaml");
  return found.sort().map((file) => join(path, file));
}

function describe({ name }: PolicyTest, { step, decision }: Mismatch): Omit<FileFinding, "file" | "line"> {
  const ruling = decision.verdict === "allow" ? undefined : decision;
  const expected = (step.expect ?? "allow") + (step.rule ? ` by ${step.rule}` : "");
  const actual = decision.verdict + (ruling ? ` by ${ruling.rules.join(" and ")}` : "");
  return {
    rule: "test",
    severity: ruling ? "medium" : "high",
    tool: step.call ?? "",
    reason: `"${name}" expects ${expected}, but got ${actual}. ${ruling?.cause ?? "No policy objects to this call."}`,
    advice: ruling?.advice ?? "Check the labels of this test's tools, or correct the test.",
    evidence: ruling?.evidence ?? [],
  };
}

async function runFile(path: string, policyFor: PolicyFor, outcome: TestOutcome): Promise<void> {
  const { value, findLine } = parseFile(path, readText(path), testFile);
  const [tests, prefix] = Array.isArray(value) ? [value, []] : [value.tests, ["tests"]];
  const shared = await policyFor(dirname(path));
  outcome.summary.files++;
  for (const [nth, test] of tests.entries()) {
    const policy =
      test.policy === undefined ? shared : await loadPolicyFile(join(dirname(path), test.policy), readText);
    const locateStep = (index: number): { file: string; line: number } => ({
      file: path,
      line: findLine([...prefix, nth, "steps", index]),
    });
    const mismatch = playTest(policy, test, locateStep);
    outcome.summary.tests++;
    if (mismatch) outcome.findings.push({ ...locateStep(mismatch.index), ...describe(test, mismatch) });
  }
}

/** Runs the tests in these files and folders. A file that is wrong is an error in the outcome, and the others still run. */
export async function runPolicyTests(policyFor: PolicyFor, paths: readonly string[]): Promise<TestOutcome> {
  const outcome: TestOutcome = {
    kind: "test",
    summary: { files: 0, tests: 0 },
    findings: [],
    errors: [],
    warnings: [],
    skipped: [],
  };
  const attempt = async (file: string, work: () => Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(error instanceof PolicyError)) outcome.errors.push({ file, message: error.message });
      else for (const { line, message } of error.mistakes) outcome.errors.push({ file: error.file, line, message });
    }
  };
  for (const path of paths) {
    await attempt(path, async () => {
      for (const file of filesAt(path)) await attempt(file, () => runFile(file, policyFor, outcome));
    });
  }
  return outcome;
}
