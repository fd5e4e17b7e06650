import { compileGlobs } from "../../core/glob.ts";
import { LEGS, type Leg } from "../../core/index.ts";
import { stringsIn } from "../../core/json.ts";
import type { FileFinding } from "../outcome.ts";
import type { Abilities, Ability, Grant } from "./abilities.ts";
import type { LocalSetup } from "./agents/agent.ts";
import { AGENT_KINDS } from "./agents/index.ts";
import type { Clue, Field } from "./field.ts";
import { adviseRemoval, toEvidence } from "./finding.ts";
import type { Repository } from "./repository.ts";

const NOTES: Record<Leg, string> = {
  untrusted: "brings in text that outsiders can write",
  private: "reads private data",
  outbound: "can send data out",
};

const BEHIND_TRIFENCE = /\btrifence\S* mcp\b|\bTRIFENCE_(?:TOKEN|URL)\b|:8787\/mcp\//;
const READ_ONLY = /--read-?only\b|\/readonly\b|READ_ONLY (?:1|true)|read_only=true/i;

type Capability = Grant & { ability: Ability };

/** The name that the labels know a server by: its own, or else one from its package, image or address. */
function identify(name: string, entry: Field, abilities: Abilities): string {
  const sources = [entry.get("command"), ...entry.get("args").items(), entry.get("url"), entry.get("httpUrl")];
  // Some hosts take a whole command line in `command`.
  const candidates = sources
    .flatMap(({ text }) => text.split(/\s+/))
    .flatMap((text) => {
      const url = text.startsWith("http") ? URL.parse(text) : null;
      if (url) return url.hostname.replace("copilot", "").split(".");
      return /mcp|modelcontextprotocol/i.test(text)
        ? text
            .replace(/^@|(?<=.)[@:].*/g, "")
            .split("/")
            .reverse()
        : [];
    });
  return (
    [name, ...candidates].find((candidate) => candidate !== "" && abilities.listTools(candidate).length > 0) ?? name
  );
}

function listServerTools(
  [name, entry]: [string, Field],
  { denied = [] }: LocalSetup,
  abilities: Abilities,
): Capability[] {
  if (entry.get("disabled").value === true || entry.get("enabled").value === false) return [];
  const list = (...keys: string[]): string[] =>
    keys.flatMap((key) =>
      entry
        .get(key)
        .items()
        .map(({ text }) => text),
    );
  const isDenied = compileGlobs([
    ...denied,
    ...list("excludeTools", "disabled_tools").map((tool) => `mcp__${name}__${tool}`),
  ]);
  const server = identify(name, entry, abilities);
  const offered =
    [list("includeTools", "enabled_tools"), abilities.listTools(server), ["*"]].find(({ length }) => length > 0) ?? [];
  const text = stringsIn(entry.value).join(" ");
  const isConfined = BEHIND_TRIFENCE.test(text) || READ_ONLY.test(text);
  return offered
    .filter((tool) => !isDenied(`mcp__${name}__${tool}`))
    .map((tool) => {
      const grant = { tool: `mcp__${server}__${tool}`, name, field: entry, isConfined };
      return { ...grant, ability: abilities.assess(grant) };
    });
}

function judge(agent: string, setup: LocalSetup, abilities: Abilities): FileFinding | undefined {
  const configured = setup.servers.map(([name]) => `mcp__${name}__`);
  const all = [
    ...setup.servers.flatMap((server) => listServerTools(server, setup, abilities)),
    ...setup.grants
      .filter(({ tool }) => !configured.some((prefix) => tool.startsWith(prefix)))
      .map((grant) => ({ ...grant, ability: abilities.assess(grant) })),
  ];
  const hasAllLegs = (tools: Capability[]): boolean => LEGS.every((leg) => tools.some(({ ability }) => ability[leg]));
  const labelled = all.filter(({ ability }) => !ability.unlisted);
  if (setup.isGuarded || !hasAllLegs(all)) return undefined;

  const isAssumed = !hasAllLegs(labelled);
  const pool = isAssumed ? [...labelled, ...all] : labelled;
  const [untrusted = [], secret = [], outbound = []] = LEGS.map((leg) => pool.filter(({ ability }) => ability[leg]));
  const toClue = ([first]: Capability[], leg: Leg): Clue => {
    const { field, name, ability } = first as Capability;
    return { field, name, note: ability.unlisted ? `has no label, so it counts as ${leg}` : NOTES[leg] };
  };
  const clues = {
    untrusted: toClue(untrusted, "untrusted"),
    private: toClue(secret, "private"),
    outbound: toClue(outbound, "outbound"),
  };
  const countNames = (tools: Capability[]): number => new Set(tools.map(({ name }) => name)).size;
  const [smallest = []] = [outbound, untrusted, secret].sort((a, b) => countNames(a) - countNames(b));
  const unlisted = all.find(({ ability }) => ability.unlisted);
  return {
    ...clues.outbound.field.locate(),
    severity: isAssumed ? "low" : "medium",
    rule: "settings-trifecta",
    problem: isAssumed ? "may have all three legs" : "has all three legs",
    tool: agent,
    subject: "agent settings",
    reason: `These settings give ${agent} all three legs, with no Trifence in front: text from ${clues.untrusted.name} can tell it to read private data with ${clues.private.name} and send it out with ${clues.outbound.name}.`,
    advice: isAssumed
      ? `Label the tools of ${unlisted?.name} in the policy file, as \`${unlisted?.tool}\`, with the legs that they really have.`
      : `${adviseRemoval(smallest)} Or put Trifence in front, with \`trifence init --hooks\` or \`trifence mcp\`.`,
    evidence: toEvidence(clues),
  };
}

/** Judges the MCP servers and pre-approved tools that a repository gives each agent. No server is started. */
export function scanSettings(
  repository: Repository,
  abilities: Abilities,
): { findings: FileFinding[]; agents: number } {
  const setups = AGENT_KINDS.flatMap((kind) => {
    const setup = kind.readSetup?.(repository);
    return setup && setup.servers.length + setup.grants.length > 0 ? [{ name: kind.name, setup }] : [];
  });
  return { findings: setups.flatMap(({ name, setup }) => judge(name, setup, abilities) ?? []), agents: setups.length };
}
