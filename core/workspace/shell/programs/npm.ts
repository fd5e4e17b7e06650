import { changeDirectory, type Program } from "../context.ts";
import { Options, setOf } from "../options.ts";
import { BUILDERS, RUNS, asksVersion, builder, task } from "./building.ts";
import { runFile } from "./wrappers.ts";

const SCOPED_BUILDERS = new Map([
  ["@biomejs/biome", "biome"],
  ["@playwright/test", "playwright"],
]);

/** Fetches a package and runs its program. */
export const npx: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  const options = new Options(args, "", true);
  const [name = "", ...rest] = options.operands;
  const isPlain = options.hasOnly("-y --yes --no --no-install -q --quiet --bun");
  if (!isPlain || (name.includes("/") && !SCOPED_BUILDERS.has(name))) return shell.unknown();
  const program = SCOPED_BUILDERS.get(name) ?? name.replace(/@(?:latest|next|[\d.^~]+)$/, "");
  return shell.apart(() => shell.run([program, ...rest]));
};

const USUAL = `install i ci add remove uninstall rm update up dedupe prune rebuild link ls list outdated audit why explain pack
  init version root bin cache pkg`;
/** pnpm, yarn and bun run a package's program when no script has its name. */
const PROGRAMS = `${BUILDERS} turbo nx prisma playwright cypress next`;

const subcommand: Program = ([command = "install", ...rest], shell) => {
  const [first = "", ...others] = new Options(rest, "-w --workspace", true).operands;
  if (setOf("exec x dlx").has(command)) return npx(rest, shell);
  if (command === "workspace") return npm(others, shell);
  if (command === "config" || command === "get")
    return first === "set" ? shell.unknown() : shell.footprint.light("private");
  if (setOf("view info show search").has(command)) return builder(rest, shell) ?? shell.footprint.light("untrusted");
  if (setOf(USUAL).has(command)) {
    // owner/name is a repository on GitHub, and `npm init x` runs the package create-x.
    const isForeign = rest.some((word) => /^[\w-]+\/[\w.-]+(?:#|$)/.test(word)) || (command === "init" && first !== "");
    return isForeign ? shell.unknown() : builder(rest, shell);
  }
  const isRun = command === "run" || command === "run-script";
  if (isRun && first === "") return undefined;
  const name = isRun ? first : command === "t" ? "test" : command;
  const taken = isRun ? others : rest;
  if (/\.[cm]?[jt]sx?$/.test(name)) return runFile([name, ...taken], shell);
  return setOf(PROGRAMS).has(name) ? shell.run([name, ...taken]) : task(name, rest, shell);
};

export const npm: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  const options = new Options(args, "--prefix -C --dir --cwd -w --workspace --filter -F --loglevel", true);
  if (options.mayHave(RUNS)) shell.unknown();
  return shell.apart(() => {
    for (const directory of options.values("--prefix -C --dir --cwd")) changeDirectory(directory, shell);
    return subcommand(options.operands, shell);
  });
};
