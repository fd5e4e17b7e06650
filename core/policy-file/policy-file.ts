import { compileLabels, type Labels } from "../labels/labels.ts";
import { compilePolicies, compileTracer, inForce, type InForce } from "../policies/compile.ts";
import type { PolicyEntry } from "../policies/kinds.ts";
import { DEFAULT_PRESETS, PRESETS } from "../presets/index.ts";
import { checkGateway, type GatewaySettings } from "./gateway-settings.ts";
import { compileReads, type PolicyReads } from "./reads.ts";
import type { Layer, Settings } from "./schema.ts";
import { digestOf } from "../digest.ts";

/** A policy file with all that it extends, ready for the engine. */
export interface PolicyFile {
  labels: Labels;
  /** `policies` as written, and those that apply without being listed. */
  entries: readonly PolicyEntry[];
  policies: InForce;
  reads: PolicyReads;
  gateway: GatewaySettings;
  /** Equal for two files that judge alike because they say the same, whatever their comments and gateway settings. */
  readonly digest: string;
  /** The text of each file that was read, by its path. */
  sources: ReadonlyMap<string, string>;
}

function mergeGateways(files: readonly Settings[]): GatewaySettings {
  return files.reduce<GatewaySettings>(
    (merged, { gateway }) => ({
      ...merged,
      ...gateway,
      upstreams: { ...merged.upstreams, ...gateway?.upstreams },
      mcp: { ...merged.mcp, ...gateway?.mcp },
      models: { ...merged.models, ...gateway?.models },
    }),
    {},
  );
}

/** `files` come in the order that they apply, each after those that it extends. */
export function compilePolicyFile(files: readonly Layer[], sources: PolicyFile["sources"]): PolicyFile {
  const labels = compileLabels(files, [...sources.keys()]);
  const entries = files.flatMap((file) => file.policies ?? []);
  const implied = entries.some((entry) => entry.unless === "vouched") ? ["trifecta", "provenance"] : ["trifecta"];
  for (const use of implied) if (!entries.some((entry) => entry.use === use)) entries.push({ use });
  const judging = inForce(compilePolicies(entries, labels));
  const gateway = checkGateway(
    mergeGateways(files),
    judging.all.map(({ name }) => name),
  );
  // The reviewer, and an approver who is shown passages, must be told where each value came from.
  const showsOrigins = gateway.approvals?.reviewer !== undefined || gateway.keep_results !== undefined;
  const needsTracer = showsOrigins && judging.all.every(({ policy }) => !policy.trace);
  const policies = needsTracer ? inForce([...judging.all, ...compileTracer(labels)]) : judging;
  let digest: string | undefined;
  return {
    labels,
    entries,
    policies,
    reads: compileReads(labels, policies),
    get digest() {
      return (digest ??= digestOf(files.map((file) => ({ ...file, gateway: undefined }))));
    },
    gateway,
    sources,
  };
}

/** Adds a preset to `files`, after those that it extends, unless `seen` holds it. */
export function addPreset(name: string, files: Layer[], seen: Set<string>): void {
  const preset = PRESETS[name];
  if (!preset) throw new Error(`there is no preset "${name}"`);
  if (seen.has(name)) return;
  seen.add(name);
  for (const base of preset.extends ?? []) addPreset(base, files, seen);
  files.push({ ...preset, isPreset: true });
}

/** The built-in presets and the trifecta policy: what the check uses when there is no policy file. */
export function defaultPolicyFile(): Promise<PolicyFile> {
  const files: Layer[] = [];
  const seen = new Set<string>();
  for (const name of DEFAULT_PRESETS) addPreset(name, files, seen);
  return Promise.resolve(compilePolicyFile(files, new Map()));
}
