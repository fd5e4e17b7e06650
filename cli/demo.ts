import { parseArgs } from "node:util";
import { InputError } from "../core/index.ts";
import { renderCheck, renderFaults, renderOpening, renderScene, renderStory, type Replayed } from "./demo/render.ts";
import { STORIES, readStory, type Story } from "./demo/story.ts";
import { Theatre } from "./demo/theatre.ts";
import { disagreementsOf, faultsOf } from "./demo/verify.ts";

function help(): string {
  return `Usage: trifence demo [STORY...]

Plays attacks on a scripted agent against the real gateway, with ticket, document and mail
servers on loopback, and then replays the sessions with the check. It needs no account and no
network. The exit status is 1 if a story does not hold. With no STORY it plays them all:

${STORIES.map((name) => `  ${name.padEnd(18)}${readStory(name).title}`).join("\n")}`;
}

function show(lines: string[]): void {
  console.log(lines.join("\n"));
}

/** Gives what the check made of the story's sessions, and whether every scene went as it is told. */
async function tell(theatre: Theatre, story: Story): Promise<Replayed & { holds: boolean }> {
  const told = { story: story.name, sessions: 0, calls: 0, refused: 0, disagreements: [] as string[], holds: true };
  show(renderStory(story));
  for (const scene of story.scenes) {
    const played = await theatre.play(story, scene);
    const faults = faultsOf(story, scene, played);
    show([...renderScene(story, scene, played), ...renderFaults(faults)]);
    told.holds &&= faults.length === 0;
    if (scene.policy === false) continue;
    const outcome = await theatre.replay(story, scene.policy, played.transcript ?? "");
    told.sessions += outcome.summary.sessions;
    told.calls += outcome.summary.calls;
    told.refused += outcome.findings.length;
    told.disagreements.push(...disagreementsOf(played, outcome));
  }
  return told;
}

export async function run(args: string[]): Promise<number> {
  const options = { help: { type: "boolean", short: "h" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) {
    console.log(help());
    return 0;
  }
  const unknown = positionals.find((name) => !STORIES.includes(name));
  if (unknown !== undefined) throw new InputError(`there is no story ${JSON.stringify(unknown)}.\n\n${help()}`);

  // A reader that leaves early, as `head` does, does not change the exit status.
  process.stdout.on("error", () => undefined);
  const theatre = await new Theatre().open();
  try {
    show(renderOpening());
    const told = [];
    for (const name of positionals.length > 0 ? positionals : STORIES) told.push(await tell(theatre, readStory(name)));
    const holds = told.every((story) => story.holds && story.disagreements.length === 0);
    show(renderCheck(told, holds));
    return holds ? 0 : 1;
  } finally {
    await theatre.close();
  }
}
