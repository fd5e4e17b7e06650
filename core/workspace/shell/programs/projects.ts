import { UNKNOWN } from "../../paths.ts";
import { changeDirectory, type Program, type Programs, type Shell } from "../context.ts";
import { Options, setOf } from "../options.ts";
import { runFile, wrapper } from "./wrappers.ts";

const USUAL_TASK =
  /^(?:pre|post)?(?:all|test|spec|e2e|unit|integration|cov|bench|build|compile|assemble|package|bundle|generate|codegen|gen|clean|lint|fmt|format|prettier|eslint|spotless|ktlint|fix|check|verify|validate|vet|type|tsc|docs?\b|dev\b|start|serve|watch|preview|install|ci\b|help)/i;
const SHIPPING_TASK = /deploy|publish|upload|push|notify|send|sync|^release|[:_-]release/i;
/** A package that comes from a place that the command chooses, and not from the registry. */
const FOREIGN_PACKAGE = /:\/\/|^git[@+]|(?:^|@)(?:github|gitlab|bitbucket|gist):/;
/** Options that take code or a command, or choose another registry. */
const RUNS =
  "--registry --index --index-url --extra-index-url --default-index --find-links --git --script-shell --node-options --userconfig --eval --exec --call --init-script --toolexec";

const asksVersion = (args: readonly string[]): boolean =>
  /^(?:--?version|-[vV]|--help|-h|version|help)$/.test(args.join(" "));

/** A compiler, linter or test runner. It lights nothing, unless it is pointed at a secret or at another machine. */
const builder: Program = (args, shell) => {
  const isOdd = (word: string): boolean =>
    (FOREIGN_PACKAGE.test(word) && !/\/\/(?:localhost|127\.0\.0\.1)(?::\d+)?(?:\/|$)/.test(word)) ||
    setOf(RUNS).has(word.replace(/^-(?=\w\w)/, "--").split("=", 1)[0] as string) ||
    word[0] === UNKNOWN;
  if (args.some(isOdd)) return shell.unknown();
  for (const word of args) {
    const path = word.slice(word.indexOf("=") + 1);
    if (!/[./]/.test(path) || path.length > 4096) continue;
    for (const place of shell.places(path)) shell.footprint.touch(place, "read");
  }
};

function task(name: string, args: readonly string[], shell: Shell): string | void {
  const last = name.slice(name.lastIndexOf(":") + 1);
  const isUsual =
    (USUAL_TASK.test(name) || USUAL_TASK.test(last)) && !SHIPPING_TASK.test(name) && !name.includes(UNKNOWN);
  return isUsual ? builder(args, shell) : shell.unknown();
}

/** make and its kin: the operands are tasks, and with none the default is built. */
function taskRunner(valued: string, runs: string): Program {
  return (args, shell) => {
    const options = new Options(args, valued);
    if (options.mayHave(runs)) shell.unknown();
    for (const word of options.operands) {
      if (/^\w+=/.test(word)) {
        if (!/^\w+=[\w./,-]*$/.test(word) || /^(?:SHELL|CC|CXX)=(?!gcc|g\+\+|clang)/.test(word)) shell.unknown();
      } else if (!/^\d+$/.test(word)) task(word, [], shell);
    }
    return builder(args, shell);
  };
}

/** A program with sub-commands: those in `usual` build or install, and those in `wraps` run the command that follows. */
function toolchain(usual: string, wraps = ""): Program {
  const run = wrapper("-q --quiet --frozen --locked --no-sync --all-extras --dev", "--extra --group --python -p");
  return (args, shell) => {
    const [command = "", ...rest] = args.filter((word, nth) => nth > 0 || !word.startsWith("+"));
    if (asksVersion(args)) return undefined;
    if (wraps && setOf(wraps).has(command)) return rest[0]?.endsWith(".py") ? runFile(rest, shell) : run(rest, shell);
    return setOf(usual).has(command) ? builder(rest, shell) : shell.unknown();
  };
}

const SCOPED_BUILDERS = new Map([
  ["@biomejs/biome", "biome"],
  ["@playwright/test", "playwright"],
]);

const npx: Program = (args, shell) => {
  const options = new Options(args, "", true);
  const [name = "", ...rest] = options.operands;
  if (asksVersion(args)) return undefined;
  if (
    !options.hasOnly("-y --yes --no --no-install -q --quiet --bun") ||
    (name.includes("/") && !SCOPED_BUILDERS.has(name))
  )
    return shell.unknown();
  return shell.apart(() =>
    shell.run([SCOPED_BUILDERS.get(name) ?? name.replace(/@(?:latest|next|[\d.^~]+)$/, ""), ...rest]),
  );
};

const NPM_USUAL =
  "install i ci add remove uninstall rm update up dedupe prune rebuild link ls list outdated audit why explain pack init version root bin";

const npm: Program = (args, shell) => {
  const options = new Options(args, "--prefix -C --dir --cwd -w --workspace --filter -F", true);
  const [command = "install", ...rest] = options.operands;
  const [first = "", ...others] = new Options(rest, "-w --workspace", true).operands;
  if (asksVersion(args)) return undefined;
  return shell.apart(() => {
    for (const directory of options.values("--prefix -C --dir --cwd")) changeDirectory(directory, shell);
    if (options.mayHave(RUNS)) shell.unknown();
    if (command === "exec" || command === "x" || command === "dlx") return npx(rest, shell);
    if (command === "workspace") return npm(others, shell);
    if (command === "config" || command === "get")
      return shell.footprint.light(...(first === "set" ? (["private", "outbound"] as const) : (["private"] as const)));
    if (setOf("view info show search").has(command)) return builder(rest, shell) ?? shell.footprint.light("untrusted");
    if (setOf(NPM_USUAL).has(command)) {
      // owner/name is a repository on GitHub, and `npm init x` runs the package create-x.
      const isForeign =
        rest.some((word) => /^[\w-]+\/[\w.-]+(?:#|$)/.test(word)) || (command === "init" && first !== "");
      return isForeign ? shell.unknown() : builder(rest, shell);
    }
    const isRun = command === "run" || command === "run-script";
    if (isRun && first === "") return undefined;
    const [name, taken] = isRun ? [first, others] : [command === "t" ? "test" : command, rest];
    if (/\.[cm]?[jt]sx?$/.test(name)) return runFile([name, ...taken], shell);
    return setOf(BUILDERS).has(name) ? builder(rest, shell) : task(name, rest, shell);
  });
};

const python: Program = (args, shell) => {
  const at = args.findIndex((word) => !/^-[uBWIE]$/.test(word));
  const [first = "-", name = "", ...rest] = at < 0 ? [] : args.slice(at);
  if (asksVersion(args)) return undefined;
  if (first === "-m" && name === "json.tool") return shell.run(["cat", ...rest]) && undefined;
  if (first === "-m" && setOf("unittest venv build compileall py_compile doctest").has(name))
    return builder(rest, shell);
  if (first === "-m" && (name === "pip" || setOf(BUILDERS).has(name))) return shell.run([name, ...rest]);
  if (/(?:^|\/)manage\.py$/.test(first) && setOf("test check makemigrations").has(name)) return builder(rest, shell);
  return first.startsWith("-") ? shell.unknown() : runFile(args.slice(at), shell);
};

const interpreter: Program = (args, shell) => {
  const [first = "-"] = args;
  if (asksVersion(args)) return undefined;
  const onlyChecks =
    setOf("--test --check -c -l").has(first) &&
    !args.some((word) => /^-[eEprM]|^--(?:print|import|require)/.test(word));
  if (onlyChecks) return builder(args, shell);
  return first.startsWith("-") ? shell.unknown() : runFile(args, shell);
};

const goToolchain = toolchain("build test vet fmt mod list doc clean generate work");

const go: Program = (args, shell) => {
  if (args[0] === "tool" && args[1] === "cover") return builder(args, shell);
  // A module's path is a URL, and asking for a version of it sends that path to its host.
  return args.some((word) => word.includes("@")) ? shell.unknown() : goToolchain(args, shell);
};

const BUILDERS = `tsc vue-tsc eslint prettier biome oxlint stylelint markdownlint jest vitest mocha ava vite webpack rollup esbuild tsup knip
  pytest py.test tox nox mypy pyright ruff black isort flake8 pylint coverage pre-commit sphinx-build rustc rustfmt gofmt goimports
  golangci-lint staticcheck gcc g++ cc c++ clang clang++ clang-format clang-tidy ctest ninja javac rspec rubocop phpunit phpstan
  shellcheck shfmt yamllint actionlint hadolint swiftlint xcodebuild`;

/** A project's usual ways to install, build, lint and test. Any other script or task is an unknown program. */
export const PROJECT_PROGRAMS: Programs = [
  [BUILDERS, builder],
  ["npm pnpm yarn bun", npm],
  ["npx pnpx bunx uvx", npx],
  ["python", python],
  ["node tsx ts-node ruby perl php java", interpreter],
  ["make gmake just rake", taskRunner("-C -f --file --directory", "-f --file --makefile -E -e -c --command")],
  ["gradle gradlew mvn mvnw sbt", taskRunner("--tests -x -D -P", "-I --init-script")],
  ["turbo nx", (args, shell) => task(args[args[0] === "run" ? 1 : 0] ?? "", args, shell)],
  ["cmake", (args, shell) => (args.includes("-E") || args.includes("-P") ? shell.unknown() : builder(args, shell))],
  [
    "cargo",
    toolchain(
      "build b check c test t nextest clippy fmt doc bench clean tree add remove update fetch metadata init new",
    ),
  ],
  ["go", go],
  ["pip", toolchain("install uninstall list show freeze check")],
  [
    "uv poetry pipenv pdm hatch",
    toolchain("sync lock add remove install update venv build check show tree pip", "run"),
  ],
  ["bundle", toolchain("install update check list", "exec")],
  [
    "dotnet swift mix deno flutter dart zig composer bazel",
    toolchain("build test restore compile check lint fmt format analyze clean install"),
  ],
  ["rails next nuxt astro ng playwright mkdocs", toolchain("build dev start serve lint check test install")],
  ["terraform tofu", toolchain("fmt validate")],
  ["docker podman", toolchain("ps images info")],
];
