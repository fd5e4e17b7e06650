import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { project } from "../support/project.ts";

const COMMANDS = ["demo", "check", "init", "lint", "serve", "approvals", "mcp", "hook"];

test.each(COMMANDS)("an unknown option of %s is named, with where to find the right ones", (name) => {
  expect(project().run([name, "--polcy"])).toMatchObject({
    status: 2,
    stderr: `trifence: ${name} has no option --polcy. See "trifence ${name} --help".\n`,
  });
});

test("an option without its value is a mistake of usage", () => {
  expect(project().run(["check", "--policy"])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^trifence: .*--policy.* See "trifence check --help"\.\n$/),
  });
});

test("help with a command's name gives that command's help", () => {
  const { run } = project();
  expect(run(["help", "lint"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Usage: trifence lint /) });
  expect(run(["help"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Usage: trifence <command>/) });
  expect(run(["help", "lnit"])).toMatchObject({ status: 2, stderr: expect.stringContaining('no command "lnit"') });
});

test("--version gives the package's version", () => {
  expect(project().run(["--version"])).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
});
