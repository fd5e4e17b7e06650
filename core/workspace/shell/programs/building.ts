import { SEARCH } from "../../effects.ts";
import { UNKNOWN } from "../../paths.ts";
import { findAims, sendToAims } from "../aims.ts";
import { nameSubcommand, type Program, type Shell } from "../context.ts";
import { asksVersion, printShellSetup, runWrapped, useArguments } from "../local.ts";
import { Options, toSet } from "../options.ts";
import { isDryRun, isSendingName } from "../sending.ts";
import { checkPackage, checkPackages } from "./packages.ts";

/** Compilers, linters and test runners. */
export const BUILDERS = `tsc tsgo vue-tsc svelte-check eslint prettier biome oxlint stylelint markdownlint markdownlint-cli2
  jest vitest mocha ava vite webpack rollup esbuild tsup knip lint-staged typedoc pytest py.test nox mypy pyright ty ruff black
  isort flake8 pylint bandit codespell sphinx-build rustc rustfmt gofmt gofumpt goimports gotestsum golangci-lint staticcheck
  govulncheck gcc g++ cc c++ clang clang++ clang-format clang-tidy ctest ninja protoc javac kotlinc ktlint rspec rubocop
  standardrb brakeman phpunit pest phpstan php-cs-fixer shellcheck shfmt yamllint xmllint actionlint hadolint swiftlint xcodebuild
  bats c8 nyc karma jasmine cucumber dprint taplo stylua cspell typos vale zizmor semgrep lefthook husky mockgen swc babel
  sass postcss tailwindcss parcel storybook pyflakes pycodestyle yapf autopep8 detekt scalafmt credo cppcheck valgrind uvicorn gunicorn hypercorn daphne`;

/** The tasks and sub-commands that `strict` still takes for building and testing. */
const USUAL_TASK =
  /^(?:pre|post)?(?:all|test|spec|e2e|unit|integration|cov|jacoco|bench|build|compile|assemble|package|bundle|generate|codegen|gen|clean|lint|fmt|format|prettier|eslint|clippy|spotless|ktlint|detekt|fix|check|verify|validate|vet|type|tsc|docs?\b|dev\b|start|serve|watch|preview|storybook|install|add|remove|update|lock|sync$|mod$|list|setup|prepare|dep(?:s\b|endenc)|ci\b|help$|db:(?:migrate|test))/i;
/** Options whose value is a registry, or a command or code to run. */
const REGISTRY_OPTION =
  /^--?(?:registry|index|index-url|extra-index-url|default-index|find-links|git|proxy|https-proxy|source|repository)$/;
const COMMAND_OPTION = /^--?(?:script-shell|node-options|eval|exec|call|toolexec|vettool)(?:=|$)/;
/** Registries that a tool may be told to use without reaching anywhere new. */
const USUAL_REGISTRY =
  /^https:\/\/(?:registry\.npmjs\.org|pypi\.org\/simple|rubygems\.org|api\.nuget\.org\/v3\/index\.json|download\.pytorch\.org\/whl\/\w+)\/?$/;
/** A sub-command that prints stored credentials, or a state that holds them. */
const SHOWS_SECRETS =
  /(?:secrets?|credentials)[: ](?:show|list|get|fetch|view|edit)\b|^state pull|^(?:output|show) (?:.* )?-(?:json|raw)\b|--show-secrets/;
const INSTALLS = "install i add get require inject";

/** A tool whose name is known. It has no legs, unless it is aimed at another machine or given a secret. */
export const builder: Program = (all, shell) => {
  const args = all.filter((word) => !USUAL_REGISTRY.test(word));
  for (const [at, word] of args.entries()) {
    const next = args[at + 1] ?? "";
    if (REGISTRY_OPTION.test(word)) sendToAims(next[0] === UNKNOWN ? [UNKNOWN] : findAims(next, shell, true), shell);
    else if (COMMAND_OPTION.test(word)) shell.apart(() => shell.script(word.split(/=(.*)/s)[1] ?? next));
  }
  useArguments(args, shell, true);
};

/** Runs a task or a sub-command, which is a way out only if its name says that it sends. */
export function task(name: string, args: readonly string[], shell: Shell): string | void {
  nameSubcommand(name, shell);
  if (SHOWS_SECRETS.test([name, ...args].join(" "))) shell.footprint.readSecret();
  const isUsual = name === "" || USUAL_TASK.test(name) || USUAL_TASK.test(name.slice(name.lastIndexOf(":") + 1));
  if (isSendingName(name) || (name.includes(UNKNOWN) && shell.footprint.isSteered)) shell.footprint.runUnseen();
  else if (!isUsual && !shell.appliesPolicyToUnknown()) shell.footprint.readRepository();
  return builder([name, ...args], shell);
}

/** make and its kin: the operands are tasks or variables, and with none the default is built. */
export function taskRunner(valued: string, printsEnvironment = "", toTask = (word: string) => word): Program {
  return (args, shell) => {
    const options = new Options(args, valued);
    if (options.has(printsEnvironment) || args.includes("help:system")) shell.footprint.readSecret();
    if (options.has("-E -c --command") || options.values("-f --file").some((path) => /^(?:-|\/dev\/.*)$/.test(path)))
      shell.unknown();
    for (const word of options.operands) {
      const [, name, value = ""] = /^(\w+)=(.*)/s.exec(word) ?? [];
      if (name === undefined) task(toTask(word), [], shell);
      else if (/[$`;|&]/.test(value)) shell.unknown();
      else
        sendToAims(
          runWrapped([value], shell).flatMap((text) => findAims(text, shell, true)),
          shell,
        );
    }
    return builder(args, shell);
  };
}

const RUN_VALUES = "--extra --group --python -p --with --from --spec --project --package --env-file --directory -C";

/** Runs the command that follows a tool's own options, as `uv run` and `bundle exec` do. */
function runCommand(args: readonly string[], shell: Shell): string {
  const options = new Options(args, RUN_VALUES, true);
  for (const spec of options.values("--with --from --spec")) checkPackage(spec, shell);
  builder(args.slice(0, args.length - options.operands.length), shell);
  const words = options.operands[0]?.endsWith(".py") ? ["python", ...options.operands] : options.operands;
  return shell.apart(() => shell.run(words));
}

/**
 * A program with sub-commands. Those in `wraps` run the command that follows, those in `sends` are a way out, and those
 * in `rehearses` obey `--dry-run`.
 */
export function toolchain(wraps = "", sends = "", rehearses = ""): Program {
  return (args, shell) => {
    if (asksVersion(args)) return undefined;
    const at = args.findIndex((word, nth) => !/^[+-]/.test(word) && !toSet(RUN_VALUES).has(args[nth - 1] ?? ""));
    const [command = "", ...rest] = at < 0 ? [] : args.slice(at);
    const options = at < 0 ? args : args.slice(0, at);
    if (command !== "" && toSet(wraps).has(command)) return builder(options, shell) ?? runCommand(rest, shell);
    const [second = ""] = rest;
    if (toSet(INSTALLS).has(command)) checkPackages(rest, shell);
    else if (toSet(INSTALLS).has(second)) checkPackages(rest.slice(1), shell);
    if (command === "search") shell.footprint.send({ group: SEARCH });
    // Descriptions in a registry are anyone's to write.
    if (toSet("search info index").has(command)) shell.footprint.readUntrusted();
    if (command !== "" && toSet(rehearses).has(command) && isDryRun(rest)) return builder(args, shell);
    const isNested =
      !USUAL_TASK.test(command) &&
      /^[a-z:-]+$/.test(second) &&
      isSendingName(command === "db" ? `db:${second}` : second);
    if ((command !== "" && toSet(sends).has(command)) || isNested) shell.footprint.runUnseen();
    return task(command, [...options, ...rest], shell) ?? (command === "which" ? second : printShellSetup(args));
  };
}

/** `program`, unless one of the arguments matches, in which case it runs code that is not seen. */
export function unless(pattern: RegExp, program: Program): Program {
  return (args, shell) => (args.some((word) => pattern.test(word)) ? shell.unknown() : program(args, shell));
}
