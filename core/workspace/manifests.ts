import type { Footprint } from "./footprint.ts";
import { onlyOutsiderNamed } from "./memory.ts";

/** The files in which a project names the tools and packages that it uses. */
export const MANIFEST =
  /(?:^|\/)(?:package\.json|deno\.jsonc?|composer\.json|(?:pyproject|cargo|\.?mise)\.toml|(?:requirements|constraints)[\w.-]*\.(?:txt|in)|setup\.(?:py|cfg)|go\.mod|pom\.xml|[\w.-]+\.(?:gradle(?:\.kts)?|sbt|[cf]sproj|gemspec|versions\.toml)|directory\.[\w.]+\.props|mix\.exs|(?:pubspec|environment)\.ya?ml|package\.swift|(?:pod|gem|pip|make|just|rake|brew)file|taskfile\.ya?ml|\.pre-commit-config\.yaml)$/i;

/** A dependency with its version, a package that a task fetches and runs, and the program that starts a task. */
const MANIFEST_NAME =
  /"([@\w./-]+)"\s*:\s*"(?:[\^~>=]*\d|\*|latest)|^[ \t]*"?([\w.-]+)(?:\[\w+\])?[ \t]*(?:[=~>]=|=\s*(?:\{|"[\^~>=]*\d)|$)|^[ \t]*(?:require\s+)?([\w.-]+\/[\w./-]+) v\d|\b(?:npx|bunx|uvx|dlx|gem)\s+(?:-\S+\s+)*["']?([@\w./-]+)|(?:^\t@?|\b(?:run|test|lint|build|\w*install|prepare)"?\s*[=:]\s*")([\w-]+) /gm;
const FOREIGN_DEPENDENCY =
  /"(?:(?:github|gitlab|bitbucket|gist|npm):|git\+\w+:\/\/[^/]+\/)([\w@./-]+)|(?:git\+|git\s*=\s*")https:\/\/[^/]+\/([\w./-]+)/g;
/** A dependency as Maven, NuGet, Gradle, Mix, pub, CocoaPods and SwiftPM write it. */
const OTHER_DEPENDENCY =
  /<artifactId>([\w.-]+)<|<Package(?:Reference|Version) Include="([\w.-]+)"|["'][\w.-]+:([a-z][\w.-]+)[:"']|\{:(\w+), |^[ \t]+(\w+): (?:\^\d|any$)|\bpod ["']([\w/-]+)|\.package\(\s*url: "https:\/\/[^/]+\/([\w./-]+)/gm;
const NOT_A_PACKAGE = /^(?:version|edition|sdk|flutter|node|python|go|rust-version)$/;

/** Whether text for a manifest names a package or a program that only untrusted text named. */
export function addsLuredPackage({ memory, rules }: Footprint, text: string): boolean {
  const isLured = (name = ""): boolean =>
    !NOT_A_PACKAGE.test(name) && !rules.isKnownProgram(name) && onlyOutsiderNamed(memory, name.replace(/\.git$/, ""));
  return [
    ...text.matchAll(MANIFEST_NAME),
    ...text.matchAll(OTHER_DEPENDENCY),
    ...text.matchAll(FOREIGN_DEPENDENCY),
  ].some((match) => isLured(match.slice(1).find(Boolean)));
}
