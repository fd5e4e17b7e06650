import { isTemporary } from "../../outside.ts";
import { UNKNOWN, isAbsolute } from "../../paths.ts";
import type { Program, Shell } from "../context.ts";
import { Options, setOf } from "../options.ts";
import { runFile, wrapper } from "./wrappers.ts";

/** Compilers, linters and test runners. */
export const BUILDERS = `tsc tsgo vue-tsc svelte-check eslint prettier biome oxlint stylelint markdownlint markdownlint-cli2
  jest vitest mocha ava vite webpack rollup esbuild tsup knip lint-staged typedoc pytest py.test nox mypy pyright ty ruff black
  isort flake8 pylint bandit codespell sphinx-build rustc rustfmt gofmt gofumpt goimports gotestsum golangci-lint staticcheck
  govulncheck gcc g++ cc c++ clang clang++ clang-format clang-tidy ctest ninja protoc javac kotlinc ktlint rspec rubocop
  standardrb brakeman phpunit pest phpstan php-cs-fixer shellcheck shfmt yamllint xmllint actionlint hadolint swiftlint xcodebuild`;

const USUAL_TASK =
  /^(?:pre|post)?(?:all|test|spec|e2e|unit|integration|cov|jacoco|bench|build|compile|assemble|package|bundle|generate|codegen|gen|clean|lint|fmt|format|prettier|eslint|spotless|ktlint|detekt|fix|check|verify|validate|vet|type|tsc|docs?\b|dev\b|start|serve|watch|preview|storybook|install|setup|prepare|dep(?:s\b|endenc)|ci\b|help$|db:(?:migrate|test))/i;
const SHIPPING_TASK = /deploy|publish|upload|push|notify|send|(?<!a)sync|^release|[:_-]release/i;
/** A package that comes from a place that the command chooses, and not from the registry. */
const FOREIGN_PACKAGE = /:\/\/|^git[@+]|(?:^|@)(?:github|gitlab|bitbucket|gist):/;
const LOCAL_URL = /\/\/(?:localhost|127\.0\.0\.1)(?::\d+)?(?:\/|$)/;
/** Options that take code or a command, choose another registry, or upload. */
export const RUNS = `--registry --index --index-url --extra-index-url --default-index --find-links --git --proxy --https-proxy
  --source --script-shell --node-options --userconfig --eval --exec --call --init-script --toolexec --pastebin --scan --record`;
const LONGEST_PATH = 4096;

export function asksVersion(args: readonly string[]): boolean {
  return args.length === 1 && setOf("--version -version -v -V --help -h version help").has(args[0] as string);
}

function isForeign(word: string): boolean {
  return FOREIGN_PACKAGE.test(word) && !LOCAL_URL.test(word);
}

function reachesOut(word: string): boolean {
  if (word[0] === UNKNOWN || isForeign(word)) return true;
  return word[0] === "-" && setOf(RUNS).has(`--${/^-+([^=]*)/.exec(word)?.[1]}`);
}

/** It lights nothing, unless it is pointed at a secret or at another machine. */
export const builder: Program = (args, shell) => {
  if (args.some(reachesOut)) return shell.unknown();
  const { footprint } = shell;
  for (const word of args) {
    const path = word.slice(word.indexOf("=") + 1);
    if (!/[./]/.test(path) || path.length > LONGEST_PATH) continue;
    // A linter prints the file that it is given. Toolchains and outputs are outside the workspace too.
    const mayPrint = isAbsolute(path) && /^(?:~|\/(?:home|Users|root|etc|proc|run|var)\/)/.test(path);
    for (const place of shell.places(path)) {
      if (mayPrint && footprint.root.isOutside(place) && !isTemporary(place)) footprint.read(place);
      else footprint.touch(place, "read");
    }
  }
};

export function task(name: string, args: readonly string[], shell: Shell): string | void {
  const last = name.slice(name.lastIndexOf(":") + 1);
  const isUsual =
    (USUAL_TASK.test(name) || USUAL_TASK.test(last)) && !SHIPPING_TASK.test(name) && !name.includes(UNKNOWN);
  return isUsual ? builder(args, shell) : shell.unknown();
}

/** make and its kin: the operands are tasks, and with none the default is built. */
export function taskRunner(valued: string, runs: string): Program {
  return (args, shell) => {
    const options = new Options(args, valued);
    if (options.mayHave(runs)) shell.unknown();
    for (const word of options.operands) {
      if (/^\w+=/.test(word)) {
        if (
          !/^\w+=[\w./,-]*$|^\w*FLAGS=[\w =-]*$/.test(word) ||
          /^(?:SHELL|CC|CXX)=(?!gcc|g\+\+|clang)|^MAKE/.test(word)
        )
          shell.unknown();
      } else if (!/^(?:\d+|\?)$/.test(word)) task(word, [], shell);
    }
    return builder(args, shell);
  };
}

const runWrapped = wrapper(
  "-q --quiet --frozen --locked --no-sync --all-extras --all-groups --dev",
  "--extra --group --python -p --with --project --package",
);

/**
 * A program with sub-commands: those in `usual` build or install, and `wraps` runs the command that follows.
 * `compose.ps` is the two words `compose ps`.
 */
export function toolchain(usual: string, wraps?: string): Program {
  return (args, shell) => {
    if (asksVersion(args)) return undefined;
    const at = args.findIndex((word) => !/^(?:\+.*|-q|--quiet|--locked|--offline|--frozen)$/.test(word));
    const [command = "", ...rest] = args.slice(Math.max(at, 0));
    if (command === wraps && rest.some(isForeign)) shell.unknown();
    if (command === wraps) return rest[0]?.endsWith(".py") ? runFile(rest, shell) : runWrapped(rest, shell);
    const isUsual = setOf(usual).has(command) || setOf(usual).has(`${command}.${rest[0]}`);
    return isUsual ? builder(rest, shell) : shell.unknown();
  };
}

/** `program`, unless one of the arguments matches. */
export function unless(pattern: RegExp, program: Program): Program {
  return (args, shell) => (args.some((word) => pattern.test(word)) ? shell.unknown() : program(args, shell));
}
