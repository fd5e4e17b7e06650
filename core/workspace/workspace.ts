import type { JsonObject } from "../json.ts";
import { LEGS } from "../legs.ts";
import { memoize } from "../memoize.ts";
import { addFiles, addGlobs, addRepository, addUrls, listLoadedLinks } from "./arguments.ts";
import type { SessionContext } from "./context.ts";
import { listDirectories } from "./directory.ts";
import { SEARCH, TEAM, type Effects, type Workspace } from "./effects.ts";
import { compileFiles } from "./files.ts";
import { Footprint, type Rules } from "./footprint.ts";
import { listKnownFiles } from "./known-files.ts";
import { learnFromPrompt, learnFromResult } from "./learning.ts";
import { Root } from "./paths.ts";
import type { WorkspaceSettings } from "./settings.ts";
import { compileShell } from "./shell/shell.ts";

/** The label was written for another tool of the same name, so this one could be anything. */
const NOT_THIS_TOOL: Effects = { legs: LEGS, opaque: true };

/** With no text, a tool that types into a running command only waits for it. */
function isPolling(args: JsonObject): boolean {
  return "session_id" in args && Object.values(args).every((value) => typeof value === "number");
}

/** `files` are the settings of each policy file, those that are extended first, and `paths` are where they are. */
export function compileWorkspace(files: readonly WorkspaceSettings[], paths: readonly string[]): Workspace {
  const labels = files.flatMap(({ tools = {} }) => Object.values(tools).flat());
  const commands = files.flatMap((file) => Object.entries(file.commands ?? {}));
  const shell = labels.some((label) => label.shell) ? compileShell(commands) : undefined;
  const written = files.flatMap((file) => Object.entries(file.files ?? {}));
  const isStrict = files.findLast(({ strict }) => strict !== undefined)?.strict ?? false;
  // The key is `recorded` or `guarded`, a space, and the gateway's data folder.
  const compileTable = memoize((key) => {
    const data = key.slice(key.indexOf(" ") + 1) || undefined;
    return compileFiles([...listKnownFiles(paths, key.startsWith("recorded"), data), ...written]);
  });
  const rulesByContext = new WeakMap<SessionContext, Rules>();

  function findRules(context: SessionContext): Rules {
    let rules = rulesByContext.get(context);
    if (!rules) {
      const root = new Root(context.workspace);
      const table = compileTable(`${context.recorded ? "recorded" : "guarded"} ${context.gateway_data ?? ""}`);
      const isKnownProgram = shell?.isKnownProgram ?? (() => false);
      rules = { context, root, findLabels: table(root), isStrict, isKnownProgram };
      rulesByContext.set(context, rules);
    }
    return rules;
  }

  const analyse: Workspace["analyse"] = (label, { args }, view) => {
    const { reads, writes, globs, opens, repository, syntax, sendsIf } = label;
    const isService = label.audience === SEARCH || label.audience === TEAM;
    if (!(label.shell ?? reads ?? writes ?? globs ?? opens ?? repository ?? sendsIf) && !isService) return undefined;
    // Claude Code records arguments that were not valid JSON under this name, and runs nothing.
    if (view.context.recorded && Object.keys(args).join() === "__unparsedToolInput") return undefined;
    const footprint = new Footprint(findRules(view.context), view);
    const scripts =
      label.shell &&
      (typeof label.shell === "string" ? [label.shell] : label.shell).filter((name) => args[name] != null);
    if (scripts?.length === 0 && !isPolling(args)) return NOT_THIS_TOOL;

    for (const from of listDirectories(args, label.directory, footprint.root, view.context.gateway !== undefined)) {
      if (scripts) for (const name of scripts) shell?.addCommand(args[name], syntax, from, footprint);
      if (globs) addGlobs(label, args, from, footprint);
      const lacksFiles = (reads ?? writes) && !addFiles(label, args, from, footprint);
      // A tool with legs of its own, such as one that sends mail with attachments, need not name a file.
      if (lacksFiles && !scripts && label.legs.length === 0) return NOT_THIS_TOOL;
    }
    if (opens) addUrls(label, args, footprint);
    if (sendsIf && Object.entries(sendsIf).some(([name, value]) => args[name] === value)) footprint.runUnseen();
    if (repository) addRepository(label, args, footprint);
    const effects = footprint.effects(Boolean(scripts ?? writes));
    if (isService) effects.links = listLoadedLinks(args, label);
    return effects;
  };

  // Only a coding agent has programs to run and files with readers, so other policies learn nothing.
  if (!labels.some((label) => label.shell ?? label.reads ?? label.repository)) return { analyse };
  return {
    analyse,
    recordPrompt: (text, isUsers, view) => learnFromPrompt(text, isUsers, view, findRules(view.context).root),
    watches: ({ legs, label }) => legs.untrusted || (label.shell ?? label.reads ?? label.repository) !== undefined,
    inspect: (result, call, view) => learnFromResult(result, call, view, findRules(view.context).root),
  };
}
