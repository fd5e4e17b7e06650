import { printableName } from "../../core/escape.ts";
import { LEGS, type PolicyFile } from "../../core/index.ts";
import { listWaysOut, type LabelledTool } from "./ways-out.ts";

/** Something that is valid, and probably not what its author meant. */
export interface LintWarning {
  message: string;
  tools: string[];
}

const listNames = (tools: readonly LabelledTool[]): string[] => tools.map(({ tool }) => tool);

export function findWarnings(file: PolicyFile): LintWarning[] {
  const { labels, policies } = file;
  const open = listWaysOut(file).filter(({ tool, label }) => label.deny === undefined && labels.tools.has(tool));
  const provenance = policies.enforced.find(({ use }) => use === "provenance")?.policy;
  const cases = [...labels.tools].flatMap(([tool, own]) => own.map((one) => ({ tool, ...one })));
  const audiences = new Set(cases.flatMap(({ label }) => label.audience ?? []));
  const warnings: LintWarning[] = [
    {
      message: "After untrusted text, provenance can never pass these. Give them `destinations`, `targets` or `typed`",
      tools: listNames(open.filter(({ tool, label }) => provenance && !provenance.describe(tool, label)?.when)),
    },
    {
      message: "`trusted` and `readers` cannot clear these, since they have no `destinations` or `audience`",
      tools:
        labels.trusted.length > 0 || cases.some(({ label, isPreset }) => label.readers && !isPreset)
          ? listNames(
              open.filter(
                ({ label }) => label.legs.includes("outbound") && !label.destinations?.length && !label.audience,
              ),
            )
          : [],
    },
    {
      message: "These name a group as a reader, and no tool has that group as its `audience`",
      tools: cases
        .filter(
          ({ label: { readers } }) =>
            Array.isArray(readers) && readers.some((name) => /^[a-z_-]+$/i.test(name) && !audiences.has(name)),
        )
        .map(({ tool }) => tool),
    },
    {
      message: "A policy names these tools, and no label does. Check their spelling",
      tools: policies.all
        .flatMap(({ policy }) => policy.tools ?? [])
        .filter((tool) => !tool.includes("*") && !labels.findCases(tool)),
    },
    {
      message: "This label takes legs from every unlisted tool, so a new tool can leak unseen",
      tools: labels.tools.get("*")?.some(({ legs }) => LEGS.some((leg) => !legs[leg])) ? ["*"] : [],
    },
  ];
  return warnings.filter(({ tools }) => tools.length > 0);
}

/** One sentence for each unguarded way out, and for each other warning. */
export function lintWarnings(file: PolicyFile): string[] {
  const unguarded = listNames(listWaysOut(file).filter(({ guarded }) => guarded === "never"));
  return [{ message: "No policy guards these ways out", tools: unguarded }, ...findWarnings(file)]
    .filter(({ tools }) => tools.length > 0)
    .map(({ message, tools }) => `${message}: ${[...new Set(tools)].slice(0, 20).map(printableName).join(", ")}`);
}
