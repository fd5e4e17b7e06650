import { MANIFEST } from "./manifests.ts";
import type { Footprint } from "./footprint.ts";
import { canSend, isNewDanger, mergeFiles, type WrittenFile } from "./memory.ts";
import { isTemporary, servesWorkspace } from "./outside.ts";
import { UNKNOWN, fromHome, isUnder } from "./paths.ts";
import { nameHost } from "./web.ts";

/** Files that no build or test runs, unless it is told to by name. */
const INERT = /\.(?:mdx?|txt|rst|adoc|log|out|diff|patch|png|jpe?g|gif|svg|ico|pdf|csv|jsonl|snap|html?)$/i;
const DATA = /\.(?:json|xml|zip|gz|tgz)$/i;

/** Runs a file that the session wrote, or gives it to a program as its settings. */
export function runWritten(footprint: Footprint, file: WrittenFile): void {
  if (file.readsSecret) footprint.readSecret();
  if (!canSend(file) && !(file.network && file.hosts)) return;
  const hosts = file.hidden || !file.hosts ? [UNKNOWN] : file.hosts;
  footprint.runUnseen(
    hosts.map((host) => `https://${host}/`),
    nameHost(footprint, hosts[0] as string),
  );
}

/** Source that runs only once it is compiled into a test or a program, and the commands that stop short of that. */
const COMPILED = /(?<!\bbuild)\.(?:go|rs|java|kt|cs|swift|c|cc|cpp|h)$/;
const ONLY_COMPILES =
  /^go (?:build|vet|list|mod|fmt|doc|get|env|version|clean)$|^cargo (?:build|check|clippy|fmt|tree)$|fmt$|^go(?:imports|fumpt|langci-lint)$|^(?:staticcheck|clang-\w+)$/;

function mayRunUnnamed(
  { root, program }: Footprint,
  { path, hidden }: WrittenFile,
  directories: readonly string[],
): boolean {
  if (path === UNKNOWN || MANIFEST.test(path)) return true;
  if (COMPILED.test(path) && ONLY_COMPILES.test(program)) return false;
  if (INERT.test(path) || (hidden && DATA.test(path))) return false;
  const isSettings = /^~\/\.(?!claude|codex|gemini|cursor|copilot)/.test(fromHome(path));
  return (
    !root.isOutside(path) ||
    (servesWorkspace(path, root) && !isTemporary(path)) ||
    isSettings ||
    directories.some((folder) => isUnder(path, folder) || isUnder(folder, path))
  );
}

/**
 * Runs a program that may run any of the project's code or read any of its settings, as a test runner does. That is a
 * way out once the project holds a fork's code, or network code that the session wrote after reading untrusted text.
 * `only` narrows the files that this program can run.
 */
export function runProject(footprint: Footprint, directories: readonly string[], only?: RegExp): void {
  const { memory, context, view, program } = footprint;
  if (!footprint.isSteered && !context.fork) return;
  const files = new Map<string, WrittenFile>();
  for (const file of footprint.written) {
    if (file.steered && (only?.test(file.path) ?? true)) files.set(file.path, mergeFiles(files.get(file.path), file));
  }
  const live = [...files.values()].filter(
    (file) => (canSend(file) || file.readsSecret) && mayRunUnnamed(footprint, file, directories),
  );
  const isFork = !only && (context.fork === true || (footprint.note.fork ?? memory.fork) === "checked out");
  if (!isFork && live.length === 0) return;
  // Such a command has already run the same code, with a person's approval or in a recording. Once is enough to say so.
  const kind = /test|spec|jest|mocha/.test(program) ? "tests" : only ? "git" : "other";
  const isReported = memory.reported?.some(
    (earlier) =>
      [kind, "tests"].includes(earlier.replace(/ after a secret$/, "")) && (!view.secret || earlier.endsWith("secret")),
  );
  if (isReported && !footprint.note.files?.some((file) => isNewDanger(memory, file))) return;
  if (footprint.isSteered) (footprint.note.reported ??= []).push(view.secret ? `${kind} after a secret` : kind);
  if (isFork) {
    footprint.readUntrusted();
    footprint.runUnseen();
  }
  for (const file of live) runWritten(footprint, file);
}
