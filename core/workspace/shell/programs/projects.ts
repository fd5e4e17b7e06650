import type { Program, Programs } from "../context.ts";
import { TRACKED_FILE } from "../environment.ts";
import { setOf } from "../options.ts";
import { BUILDERS, asksVersion, builder, task, taskRunner, toolchain, unless } from "./building.ts";
import { npm, npx } from "./npm.ts";
import { runFile } from "./wrappers.ts";

const python: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  const at = args.findIndex((word, nth) => !/^-[uBWXIE]$/.test(word) && !/^-[WX]$/.test(args[nth - 1] ?? ""));
  const [first = "-", name = "", ...rest] = at < 0 ? [] : args.slice(at);
  if (first === "-m") {
    if (name === "json.tool") return void shell.run(["cat", ...rest]);
    if (setOf("unittest venv build compileall py_compile doctest").has(name)) return builder(rest, shell);
    const isKnown = setOf(BUILDERS).has(name) || setOf("pip uv tox coverage pre_commit").has(name);
    return isKnown ? shell.run([name.replace("pre_commit", "pre-commit"), ...rest]) : shell.unknown();
  }
  const isUsual = /(?:^|\/)manage\.py$/.test(first)
    ? setOf("test check makemigrations migrate showmigrations runserver").has(name)
    : first === "setup.py" && /^(?:build|develop|sdist|bdist|test)/.test(name);
  if (isUsual) return builder(rest, shell);
  return first.startsWith("-") ? shell.unknown() : runFile(args.slice(at), shell);
};

const coverageReports = toolchain("report html xml json lcov combine erase");

const coverage: Program = (args, shell) => {
  if (args[0] !== "run") return coverageReports(args, shell);
  const at = args.findIndex((word, nth) => nth > 0 && !word.startsWith("--"));
  return python(at < 0 ? [] : args.slice(at), shell);
};

const interpreter: Program = (all, shell) => {
  if (asksVersion(all)) return undefined;
  const args = all.filter((word, at) => {
    const loadsTypes = word === "--import" ? all[at + 1] === "tsx" : word === "tsx" && all[at - 1] === "--import";
    return !loadsTypes && !/^(?:--experimental-(?!loader)[\w-]+|--no-warnings|-I(?:lib|test))$/.test(word);
  });
  const [first = "-", second] = args;
  const onlyTests =
    setOf("--test --check -c -l").has(first) ||
    /^test\/[\w/]+_test\.rb$/.test(first) ||
    (first === "artisan" && second === "test");
  if (onlyTests && !args.some((word) => /^-[eEprM]|^--(?:print|import|require)/.test(word)))
    return builder(args, shell);
  return first.startsWith("-") ? shell.unknown() : runFile(args, shell);
};

/** A module's path is a URL, and fetching it sends that path to its host. These hosts show it to nobody. */
const FOREIGN_MODULE =
  /^(?!(?:github\.com|gitlab\.com|(?:google\.)?golang\.org|gopkg\.in|go\.uber\.org|(?:sigs\.)?k8s\.io)\/)\w[\w-]*\.[\w.-]+(?:[/@]|$)/;
const goBuild = toolchain("build test vet fmt doc clean generate work tool.cover");

const go: Program = ([command = "", ...rest], shell) => {
  if (command === "env") {
    const isPlain =
      rest.length > 0 && rest.every((word) => /^GO(?:PATH|ROOT|OS|ARCH|VERSION|BIN|\w*CACHE)$/.test(word));
    return isPlain ? undefined : shell.unknown();
  }
  if (!setOf("get install list mod").has(command)) return goBuild([command, ...rest], shell);
  if (rest[0] !== "init" && rest.some((word) => FOREIGN_MODULE.test(word))) return shell.unknown();
  return builder(rest, shell) ?? (command === "list" && rest.join() === "./..." ? TRACKED_FILE : undefined);
};

/** A search of a registry, whose descriptions anyone can write. */
function withSearch(command: string, program: Program): Program {
  return (args, shell) =>
    args[0] === command ? (builder(args, shell) ?? shell.footprint.light("untrusted")) : program(args, shell);
}

const railsCommands = toolchain("generate g routes server s");
const make = taskRunner("-C -f --file --directory", "-f --file --makefile -E -e -c --command -p --print-data-base");
const bundle = toolchain("install update check list add info show outdated", "exec");
const mavenGoals = taskRunner("-D -P -f -T", "");

const maven: Program = (args, shell) => {
  const words = args.filter((word, at) => word !== "-pl" && args[at - 1] !== "-pl");
  return mavenGoals(words, shell);
};

const CARGO = `build b check c test t nextest clippy fmt fix doc bench clean tree add remove update fetch metadata init new
  audit deny insta llvm-cov expand`;
const pythonProject = toolchain(
  "sync lock add remove install update venv build check show tree init test fmt env.info python.list",
  "run",
);
/** pip's -i and -f choose where packages come from. */
const OTHER_INDEX = /^-[a-zA-Z]?[if]/;

/** A project's usual ways to install, build, lint and test. Any other script or task is an unknown program. */
export const PROJECT_PROGRAMS: Programs = [
  [BUILDERS, builder],
  ["npm pnpm yarn bun", npm],
  ["npx pnpx bunx uvx", npx],
  ["python", python],
  ["node tsx ts-node ruby perl php java", interpreter],
  ["make gmake just rake", make],
  ["gradle gradlew sbt", taskRunner("--tests -x -D -P", "-I --init-script")],
  ["mvn mvnw", unless(/^dependency:(?:get|copy)|^\w[\w-]*\.[\w.-]+:/, maven)],
  ["turbo nx", (args, shell) => task(args[args[0] === "run" ? 1 : 0] ?? "", args, shell)],
  ["cmake", unless(/^-[EP]$/, builder)],
  ["cargo", unless(/^--config/, withSearch("search", toolchain(CARGO)))],
  ["go", go],
  [
    "pip",
    unless(OTHER_INDEX, withSearch("index", toolchain("install uninstall list show freeze check compile sync tree"))),
  ],
  [
    "uv poetry pipenv pdm hatch pipx",
    (args, shell) => (args[0] === "pip" ? shell.run(args) : pythonProject(args, shell)),
  ],
  ["coverage", coverage],
  ["tox", unless(/^(?:exec|e|-x|--override.*)$/, builder)],
  ["pre-commit", toolchain("run install autoupdate")],
  ["alembic", toolchain("revision upgrade current history heads check")],
  ["bundle", (args, shell) => (args.length === 0 ? undefined : bundle(args, shell))],
  ["gem", unless(/^-[sp]/, toolchain("install list build"))],
  ["rails", (args, shell) => (/^(?:db|test)\b/.test(args[0] ?? "") ? make(args, shell) : railsCommands(args, shell))],
  [
    "dotnet swift mix deno flutter dart zig composer bazel meson buf",
    toolchain(
      "build test restore compile check lint fmt format analyze clean install add require setup generate deps.get pub.get",
    ),
  ],
  ["next nuxt astro ng playwright mkdocs", toolchain("build dev start serve lint check test install")],
  ["cypress", toolchain("run")],
  ["prisma", toolchain("generate format validate")],
  ["terraform tofu helm wrangler", toolchain("fmt validate lint types")],
  [
    "docker podman",
    unless(
      /^--(?:push|secret|ssh|build-arg|output|cache)|^-o/,
      toolchain("ps images info build compose.ps compose.build"),
    ),
  ],
  ["rustup nvm pyenv rbenv conda corepack", toolchain("show use versions activate enable component.add target.add")],
  ["apt apt-get brew", unless(/^-[oc]|^--option|\//, toolchain("install update list"))],
];
