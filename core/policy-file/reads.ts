import { pathsRead } from "../conditions/condition.ts";
import { parsePath } from "../json.ts";
import type { Label } from "../labels/label.ts";
import type { Labels } from "../labels/labels.ts";
import { memoize } from "../memoize.ts";
import type { InForce } from "../policies/compile.ts";

/** The arguments that a tool's verdict depends on, each as a path. `*` is any argument. */
export interface ArgumentsRead {
  /** Those that a condition reads, in the tool's label or in a policy. A condition expects one value. */
  tested: string[][];
  /** Those that its label names as destinations, targets or typed. Each may be a list. */
  named: string[][];
  /** Those that its label alone reads, by a condition or by name. */
  byLabel: string[][];
}

/** What a compiled policy depends on, worked out from its syntax trees. */
export interface PolicyReads {
  arguments(tool: string): ArgumentsRead;
  /** Whether some expression reads this one of the session's `vars`. */
  variable(name: string): boolean;
  /** Whether a policy masks the results of any tool whose name begins with `prefix`. */
  masksResults(prefix: string): boolean;
}

function expressionsIn({ when, empty, readers }: Label): string[] {
  return [when, empty, readers].filter((source) => typeof source === "string");
}

function argumentPaths(sources: readonly string[]): string[][] {
  return pathsRead(sources, "args").map((path) => (path.length > 0 ? path : ["*"]));
}

export function compileReads(labels: Labels, { all, masking }: InForce): PolicyReads {
  const policyExpressions = (tool?: string): string[] => all.flatMap(({ policy }) => policy.expressions?.(tool) ?? []);
  let variables: string[][] | undefined;
  return {
    arguments: memoize((tool) => {
      const own = labels.findCases(tool)?.map(({ label }) => label) ?? [];
      const conditions = own.flatMap(({ when, readers }) => [when, readers].filter((one) => typeof one === "string"));
      const testedByLabel = argumentPaths(conditions);
      const named = own
        .flatMap(({ destinations = [], targets = [], typed = [] }) => [...destinations, ...targets, ...typed])
        .map(parsePath);
      const tested = [...testedByLabel, ...argumentPaths(policyExpressions(tool))];
      return { tested, named, byLabel: [...testedByLabel, ...named] };
    }),
    variable(name) {
      const inLabels = (): string[] => [...labels.tools.values()].flat().flatMap(({ label }) => expressionsIn(label));
      variables ??= pathsRead([...inLabels(), ...policyExpressions()], "vars");
      return variables.some(([first = name]) => first === name);
    },
    masksResults: (prefix) => masking.some(({ policy }) => policy.masksResultsOf?.(prefix)),
  };
}
