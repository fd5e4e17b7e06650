import { isObject, parsePath, stringsIn, valuesAt, type JsonObject } from "../json.ts";
import { LEGS } from "../legs.ts";
import { compileFiles, type LabelsOf } from "./files.ts";
import { Footprint, type Effects } from "./footprint.ts";
import { KNOWN_FILES, POLICY_FILE } from "./known-files.ts";
import { Root, baseName, expandBraces } from "./paths.ts";
import type { WorkspaceLabel, WorkspaceSettings } from "./settings.ts";

export type EffectsOf = (label: WorkspaceLabel, args: JsonObject, vars: JsonObject) => Effects | undefined;

/** What agents call the argument that says where a tool runs. */
const DIRECTORY_ARGUMENTS = ["workdir", "cwd", "dir_path", "directory"];

/** The label was written for another tool of the same name, so this one could be anything. */
const NOT_THIS_TOOL: Effects = { legs: LEGS, opaque: true, readsSecret: true, toInsiders: false };

function valuesOf(args: JsonObject, name: string): unknown[] {
  if (name === ".") return ["."];
  const value = args[name];
  if (typeof value === "string") return [value];
  // Some agents key their changes by path.
  if (isObject(value)) return Object.keys(value);
  return valuesAt(args, parsePath(name));
}

function textsAt(args: JsonObject, names: readonly string[] | undefined): string[] {
  const texts: string[] = [];
  for (const name of names ?? [])
    for (const value of valuesOf(args, name)) if (typeof value === "string") texts.push(value);
  return texts;
}

function directoryOf(args: JsonObject, root: Root): string {
  for (const name of DIRECTORY_ARGUMENTS) if (typeof args[name] === "string") return root.resolve(args[name], "");
  return "";
}

/** With no text, a tool that types into a running command only waits for it. */
function isPolling(args: JsonObject): boolean {
  return "session_id" in args && Object.values(args).every((value) => typeof value === "number");
}

function repositoryOf({ owner, repo }: JsonObject): string | undefined {
  if (owner === undefined && repo === undefined) return undefined;
  return [owner, repo].filter((part) => typeof part === "string").join("/");
}

/** Says whether the call has any of the arguments that the label names. */
function addFiles(label: WorkspaceLabel, args: JsonObject, from: string, footprint: Footprint): boolean {
  const { root } = footprint;
  const [reads, writes] = [textsAt(args, label.reads), textsAt(args, label.writes)];
  for (const text of reads) for (const path of expandBraces(text)) footprint.read(root.resolve(path, from));
  for (const text of writes) {
    if (text.includes("\n")) footprint.patch(text, from);
    else footprint.touch(root.resolve(text, from), "write");
  }
  return reads.length + writes.length > 0;
}

/** `files` are the settings of each policy file, those that are extended first, and `paths` are where they are. */
export async function compileWorkspace(
  files: readonly WorkspaceSettings[],
  paths: readonly string[],
): Promise<EffectsOf> {
  const hasShell = files.some(({ tools = {} }) =>
    Object.values(tools)
      .flat()
      .some((label) => label.shell),
  );
  const commands = files.flatMap((file) => Object.entries(file.commands ?? {}));
  const addCommand = hasShell ? (await import("./shell/shell.ts")).compileShell(commands) : undefined;
  let labelsOf: LabelsOf | undefined;
  let latest = { workspace: undefined as unknown, root: new Root(undefined) };

  return (label, args, vars) => {
    const { shell, reads, writes, opens, repository } = label;
    if (!(shell ?? reads ?? writes ?? opens ?? repository)) return undefined;
    labelsOf ??= compileFiles([
      ...KNOWN_FILES,
      ...paths.map((path) => [baseName(path.replaceAll("\\", "/")), POLICY_FILE] as const),
      ...files.flatMap((file) => Object.entries(file.files ?? {})),
    ]);
    if (latest.workspace !== vars.workspace) latest = { workspace: vars.workspace, root: new Root(vars.workspace) };
    const footprint = new Footprint(labelsOf, latest.root, vars);
    const from = directoryOf(args, latest.root);

    if (shell) {
      const given = (typeof shell === "string" ? [shell] : shell).filter((name) => args[name] != null);
      if (given.length === 0 && !isPolling(args)) return NOT_THIS_TOOL;
      for (const name of given) addCommand?.(args[name], from, footprint);
    }
    const namesFiles = addFiles(label, args, from, footprint);
    // A tool with legs of its own, such as one that sends mail with attachments, need not name a file.
    if ((reads ?? writes) && !namesFiles && !shell && label.legs.length === 0) return NOT_THIS_TOOL;
    for (const text of textsAt(args, opens)) for (const url of text.split(/[\s"'<>`]+/)) footprint.open(url);
    if (repository === "files") footprint.readFilesOf(repositoryOf(args));
    else if (repository === "discussion") footprint.readDiscussionOf(repositoryOf(args));
    else if (repository === "posts") footprint.postTo(repositoryOf(args), writes ? [] : stringsIn(args));
    return footprint.effects(Boolean(shell ?? writes));
  };
}
