import { SEARCH } from "../../effects.ts";
import { changeDirectory, type Program } from "../context.ts";
import { asksVersion } from "../local.ts";
import { Options, toSet } from "../options.ts";
import { isDryRun } from "../sending.ts";
import { builder, task } from "./building.ts";
import { javascript } from "./interpreters.ts";
import { checkPackage, checkPackages, parsePackageName } from "./packages.ts";

const SCOPED_PROGRAMS = new Map([
  ["@biomejs/biome", "biome"],
  ["@playwright/test", "playwright"],
]);

/** Fetches a package and runs its program. */
export const npx: Program = (args, shell) => {
  if (asksVersion(args)) return undefined;
  const options = new Options(
    args,
    "-p --package --from --with --spec --python -c --call --registry -w --workspace",
    true,
  );
  const [spec, ...rest] = options.operands;
  builder(args.slice(0, args.length - options.operands.length), shell);
  for (const source of options.values("-c")) shell.apart(() => shell.script(source));
  for (const each of options.values("-p --package --from --with --spec")) checkPackage(each, shell);
  if (spec === undefined) return undefined;
  const name = SCOPED_PROGRAMS.get(parsePackageName(spec)) ?? parsePackageName(spec);
  checkPackage(SCOPED_PROGRAMS.has(spec) ? name : /^[\w-]+\/|:\/\//.test(spec) ? `github:${spec}` : spec, shell);
  return shell.apart(() => shell.run([name.replace(/^@/, "").replace("/", "-"), ...rest]));
};

const ADDS = "install i in isntall add update up upgrade link install-test it";
/** They change an account or a package on the registry. */
const ACCOUNT = "unpublish deprecate dist-tag owner access adduser login token hook star team org";

function runSubcommand(isNpm: boolean): Program {
  return ([command = "install", ...rest], shell) => {
    const { footprint } = shell;
    const { operands } = new Options(rest, "-w --workspace --filter -F --cwd", true);
    const [first = "", ...others] = operands;
    // npm takes any unambiguous start of a command's name. Yarn's first version publishes despite `--dry-run`.
    if (isNpm && command.length > 1 && "publish".startsWith(command))
      return isDryRun(rest) ? builder(rest, shell) : task("publish", rest, shell);
    if (toSet("exec x dlx").has(command)) return npx(rest, shell);
    if (command === "workspace" || command === "global" || command === "npm")
      return npm(isNpm)(command === "workspace" ? others : rest, shell);
    if (command === "config" || command === "get" || command === "set" || command === "pkg") {
      if (rest.includes("set") || command === "set")
        shell.write(
          command === "pkg" ? "package.json" : ".npmrc",
          rest
            .join("\n")
            .replaceAll(/^\w+\.(.+?)=(.*)/gm, '"$1": "$2"')
            .replaceAll("\n", " "),
        );
      else footprint.mayReadSecret = true;
      return undefined;
    }
    if (toSet(ACCOUNT).has(command) && !/^(?:ls|list|get)/.test(first)) footprint.runUnseen();
    if (command === "search") footprint.send({ group: SEARCH });
    if (toSet("view info show search").has(command)) footprint.readUntrusted();
    // owner/name is a repository on GitHub, and `npm init x` runs the package create-x.
    if (toSet(ADDS).has(command))
      checkPackages(
        rest.map((word) => word.replace(/^(?=\w[\w-]*\/[\w.-]+(?:#|$))/, "github:")),
        shell,
      );
    if ((command === "init" || command === "create") && first !== "") checkPackage(first, shell);
    const isRun = command === "run" || command === "run-script";
    const [name, taken] = isRun ? [first, others] : [command, rest];
    if (/\.[cm]?[jt]sx?$/.test(name)) return javascript([name, ...taken], shell);
    // pnpm, yarn and bun run a package's program when no script has its name.
    const isProgram =
      !isNpm &&
      shell.knows(name) &&
      !toSet("test install list ls link patch env set coverage bundle sync diff").has(name);
    return isProgram ? shell.run([name, ...taken]) : task(name, rest, shell);
  };
}

export function npm(isNpm: boolean): Program {
  return (args, shell) => {
    if (asksVersion(args)) return undefined;
    const options = new Options(
      args,
      "--prefix -C --dir --cwd -w --workspace --filter -F --loglevel --registry --env-file",
      true,
    );
    const leading = args.slice(0, args.length - options.operands.length);
    if (leading.length > 0) builder(leading, shell);
    return shell.apart(() => {
      for (const directory of options.values("--prefix -C --dir --cwd")) changeDirectory(directory, shell);
      return runSubcommand(isNpm)(options.operands, shell);
    });
  };
}

export const bun: Program = (args, shell) =>
  /^(?:-[ep]?|--eval|--print|--check)$/.test(args[0] ?? "-") ? javascript(args, shell) : npm(false)(args, shell);
