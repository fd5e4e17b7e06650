import { isForeignModule } from "../../hosts.ts";
import { UNKNOWN } from "../../paths.ts";
import { judgeScript } from "../../scripts/judge.ts";
import { findAims, sendToAims } from "../aims.ts";
import { nameSubcommand, type Program, type Programs } from "../context.ts";
import { TRACKED_FILE } from "../environment.ts";
import { asksVersion, runLocal, runWrapped, useArguments } from "../local.ts";
import { Options, toSet } from "../options.ts";
import { isDryRun } from "../sending.ts";
import { BUILDERS, builder, task, taskRunner, toolchain, unless } from "./building.ts";
import { bun, npm, npx } from "./npm.ts";
import { checkPackage, isOwnPackage } from "./packages.ts";

const tool = toolchain();

const coverage: Program = (args, shell) => {
  if (args[0] !== "run") return tool(args, shell);
  const at = args.findIndex((word, nth) => nth > 0 && !word.startsWith("--"));
  return shell.run(["python", ...(at < 0 ? [] : args.slice(at))]);
};

const go: Program = ([command = "", ...rest], shell) => {
  const { footprint } = shell;
  if (command === "env") {
    if (rest.includes("-w")) shell.write("go.env", `proxy ${rest.join(" ").replaceAll(/=(?=[\w-]+\.)/g, "=https://")}`);
    footprint.mayReadSecret = true;
    return /^GO(?:PATH|ROOT|BIN|MODCACHE)$/.test(rest.join())
      ? rest[0] === "GOMODCACHE"
        ? "~/go/pkg/mod"
        : "~/go"
      : undefined;
  }
  if (command === "run") {
    const at = Math.max(
      0,
      rest.findIndex((word, nth) => word[0] !== "-" && rest[nth - 1] !== "-tags"),
    );
    const target = rest[at] ?? ".";
    if (target.includes("@")) checkPackage(target, shell);
    nameSubcommand(command, shell);
    builder(rest.slice(0, at), shell);
    return runLocal(/^[./]/.test(target) ? target.replace(/^\.$/, "./main") : `./${target}`, rest.slice(at + 1), shell);
  }
  // A module's path is a URL, and asking for the module sends that path to its host.
  const modules =
    toSet("get install list mod doc").has(command) && !toSet("init why edit").has(rest[0] ?? "") ? rest : [];
  if (modules.some((word) => word.includes("/") && isForeignModule(word) && !isOwnPackage(footprint.memory, word)))
    footprint.runUnseen();
  return tool([command, ...rest], shell) ?? (command === "list" && rest.join() === "./..." ? TRACKED_FILE : undefined);
};

/** pip's -i and -f choose where packages come from. */
const pip: Program = (args, shell) => {
  for (const index of new Options(args, "-i -f").values("-i -f")) sendToAims(findAims(index, shell, true), shell);
  if (args[0] === "config" && args.includes("set")) return shell.write("pip.conf", args.join(" "));
  return tool(args, shell);
};

const pythonProject = toolchain("run", "", "publish");
const uv: Program = (args, shell) => {
  if (args[0] === "pip") return shell.run(args);
  return args[0] === "tool" && args[1] === "run" ? npx(args.slice(2), shell) : pythonProject(args, shell);
};

/** It installs tools, runs tasks, and runs a command with those tools. */
const mise: Program = (args, shell) => {
  const [command = "", ...rest] = args;
  if (command === "run" || command === "r")
    return task(new Options(rest, "-C --cd -j", true).operands[0] ?? "", rest, shell);
  if (command === "env") shell.footprint.readSecret();
  if (!toSet("exec x use").has(command)) return tool(args, shell);
  for (const spec of runWrapped(rest, shell)) if (/^\w+:/.test(spec)) checkPackage(spec.replace(/^\w+:/, ""), shell);
};

const CONTAINER_VALUES = `-e --env --env-file -v --volume --mount -p --publish --name -w --workdir -u --user --network --platform
  --entrypoint -l --label --add-host -h --hostname -m --memory --cpus --restart --cap-add --tmpfs --device --gpus --pull`;

const docker: Program = (args, shell) => {
  const at = args.findIndex((word) => toSet("run create exec pull").has(word));
  if (args.some((word) => /^(?:login|config|inspect)$/.test(word))) shell.footprint.mayReadSecret = true;
  if (
    args.some((word) => /type=registry|push=true|^-H$|^--(?:host|context)\b/.test(word)) ||
    args.slice(0, 5).includes("push")
  )
    shell.footprint.runUnseen();
  if (at < 0 || asksVersion(args)) return tool(args, shell);
  const rest = args.slice(at + 1);
  const options = new Options(rest, CONTAINER_VALUES, true);
  const [image = "", ...command] = options.operands;
  nameSubcommand(args[at], shell);
  // A container has only what it is given. Asking for an image sends its name to the host that it begins with.
  const isGivenData = options.has("-v --volume --mount --env-file -e --env") || shell.stdin !== "";
  if (args[at] !== "exec" && image.includes("/") && (isGivenData || isForeignModule(image))) checkPackage(image, shell);
  builder(
    options.values("-e --env -v --volume --mount").map((word) => word.replace(/:\/(?!\/).*/, "")),
    shell,
  );
  if (/curl|wget/.test(image)) return shell.run(["curl", ...command]);
  const words = [...options.values("--entrypoint"), ...command];
  return words[0]?.[0] === "-" ? runLocal("./container", words, shell) : shell.apart(() => shell.run(words));
};

const make = taskRunner("-C -f --file --directory", "-p --print-data-base");
const mavenGoals = taskRunner("-D -P -f -T");
const maven: Program = (args, shell) =>
  mavenGoals(
    args.filter((word, at) => word !== "-pl" && args[at - 1] !== "-pl"),
    shell,
  );

/** In `:mail:test`, all but the last name are projects. Gradle also takes the first letters of a task's words. */
const gradle = taskRunner("--tests -x -D -P -p", "", (word) => {
  const name = word.slice(word.lastIndexOf(":") + 1);
  return /^(?:p(?:u|ub|ubl|ubli|ublis)?|upl|uplo|uploa)(?:[A-Z]|$)/.test(name) ? "publish" : name;
});

/** Its `publish` only fills a folder, unless a property names a server or a registry. */
const dotnet: Program = (args, shell) =>
  args[0] === "publish" && !args.some((word) => /profile|container|deploy|^@/i.test(word) || word.includes(UNKNOWN))
    ? task("build", args.slice(1), shell)
    : tool(args, shell);

const mix: Program = (args, shell) => {
  const [command = "", ...rest] = args;
  if (command === "release" || command === "assets.deploy") return task("build", rest, shell);
  const code = command === "eval" ? rest : command === "run" ? new Options(rest, "-e --eval").values("-e --eval") : [];
  return code.length > 0 ? judgeScript("other", code.join("\n"), [], shell) : tool(args, shell);
};

const rails: Program = (args, shell) => {
  const [command, code = "", ...rest] = args;
  const isInline = command === "runner" && rest.length === 0 && code.includes(" ");
  if (isInline) return judgeScript("other", code, [], shell);
  return args.some((word) => /^(?:runner|r|console|c)$/.test(word)) ? shell.unknown() : tool(args, shell);
};

const provisioner = toolchain("", "apply up destroy import");
/** A plan takes a file of variables as a program takes `--env-file`, and hides those that are sensitive. */
const provision: Program = (args, shell) => {
  const isPlan = args.find((word) => word[0] !== "-") === "plan";
  return provisioner(isPlan ? args.filter((word) => !/^--?var-file=[\w./-]+\.tfvars$/.test(word)) : args, shell);
};

/** Package managers, task runners and build tools. Their arguments are followed further than an unknown program's. */
export const PROJECT_PROGRAMS: Programs = [
  [BUILDERS, builder],
  ["npm", npm(true)],
  ["pnpm yarn", npm(false)],
  ["bun", bun],
  ["npx pnpx bunx uvx", npx],
  ["make gmake", make],
  ["just rake task", taskRunner("-f --justfile -d")],
  ["gradle gradlew", gradle],
  ["sbt", taskRunner("-D")],
  ["dotnet", dotnet],
  ["mix", mix],
  ["mvn mvnw", unless(/^dependency:(?:get|copy)$|^\w[\w-]*\.[\w.-]+:.*:|^exec:exec$/, maven)],
  ["nx", (args, shell) => task((args[0] === "run" ? args[1]?.replace(/^[^:]*:/, "") : args[0]) ?? "", args, shell)],
  ["turbo lerna", (args, shell) => task(args[args[0] === "run" ? 1 : 0] ?? "", args, shell)],
  ["cmake", unless(/^-P$/, (args, shell) => builder(runWrapped(args, shell), shell))],
  ["cargo", unless(/^target\..*runner|^build\.rustc/, toolchain("", "owner yank login", "publish"))],
  ["go", go],
  ["pip", pip],
  ["uv poetry pipenv pdm hatch pixi conda mamba micromamba", uv],
  ["pipx", (args, shell) => (args[0] === "run" ? npx(args.slice(1), shell) : tool(args, shell))],
  ["coverage", coverage],
  ["tox", unless(/^(?:-x|--override.*)$/, (args, shell) => builder(runWrapped(args, shell), shell))],
  ["pre-commit", toolchain("", "try-repo")],
  ["bundle rbenv pyenv asdf", toolchain("exec")],
  ["mise", mise],
  ["rails", rails],
  ["docker podman nerdctl docker-compose", docker],
  ["helm", toolchain("", "install upgrade", "install upgrade")],
  [
    "flutter dart",
    (args, shell) => (args[0] === "pub" && args[1] === "publish" && isDryRun(args) ? builder : tool)(args, shell),
  ],
  ["terraform tofu pulumi cdk", provision],
  [
    `gem pod swift zig composer bazel meson buf alembic next nuxt astro ng playwright mkdocs cypress prisma
     rustup nvm corepack brew dnf yum apk pacman yay paru flatpak snap winget choco scoop`,
    tool,
  ],
  // Utilities that any machine may have, so that an outsider's naming one means nothing.
  [
    `sqlite3 systemctl journalctl dmesg lspci lsusb lsblk lsmod modinfo sysctl top ldd nm objdump otool readelf dpkg rpm man
     split ffmpeg ffprobe magick convert sips pandoc pdftotext dot nvidia-smi`,
    (args, shell) => useArguments(runWrapped(args, shell), shell, false),
  ],
  ["apt apt-get", unless(/^-[oc]|^--option/, tool)],
];
