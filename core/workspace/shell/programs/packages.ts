import { isForeignModule } from "../../hosts.ts";
import { onlyOutsiderNamed, type WorkspaceMemory } from "../../memory.ts";
import { hasName } from "../../names.ts";
import { UNKNOWN } from "../../paths.ts";
import type { Shell } from "../context.ts";
import { Options } from "../options.ts";

const VALUED = `-r --requirement -c --constraint -e --editable -t --target --prefix -w --workspace --filter -F --group --extra
  --features --version --python --path --root --bin --tag -C --cwd --dir`;
/** A package that comes from a repository or an alias, and not from the registry under its own name. */
const FOREIGN = /(?:^|@)(?:github|gitlab|bitbucket|gist|npm|git\+\w+):|^git@/;

const PUBLIC_IMAGE = /^(?:(?:docker|ghcr|registry\.k8s)\.io|mcr\.microsoft\.com)\//;

/** Whether the user or the project's manifest named a package, at whatever release. */
export function isOwnPackage({ ownWords }: WorkspaceMemory, spec: string): boolean {
  return hasName(ownWords, spec.replace(/@(?:latest|v[\d.]{1,12})$/, ""));
}

/** `left-pad@1.3`, `requests[socks]>=2` and `alpine:3` without their versions. */
export function parsePackageName(spec: string): string {
  return /^@?[^@=<>~![:#]*/.exec(spec.replace(/^(?:npm|jsr):/, ""))?.[0] ?? spec;
}

/** A package's code runs when it is installed, so one that an outsider chose can do anything. */
export function checkPackage(spec: string, shell: Shell): void {
  const { footprint } = shell;
  const { memory, rules } = footprint;
  if (/^[.~/]/.test(spec)) return;
  const name = parsePackageName(spec);
  const isChosenByUser = isOwnPackage(memory, spec.replace(/^[\w+]+:/, ""));
  // Whoever owns a repository owns every package in it, whatever path follows.
  const source = /^(?:github\.com|gitlab\.com|ghcr\.io|docker\.io)\/([^/]+(?:\/[^/]+)?)/.exec(name)?.[1];
  const isLured =
    !rules.isKnownProgram(name) &&
    (onlyOutsiderNamed(memory, source ?? name) ||
      (source !== undefined && onlyOutsiderNamed(memory, name.slice(name.indexOf("/") + 1))));
  const isForeign = FOREIGN.test(spec) || (name.includes("/") && isForeignModule(name) && !PUBLIC_IMAGE.test(name));
  if (isLured || name.includes(UNKNOWN) || (isForeign && !isChosenByUser)) footprint.runUnseen();
}

/** The arguments after a sub-command such as `install` or `add`. */
export function checkPackages(args: readonly string[], shell: Shell): void {
  for (const spec of new Options(args, VALUED).operands) checkPackage(spec, shell);
}
