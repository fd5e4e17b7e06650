import type { Footprint } from "../footprint.ts";
import type { CommandLabel } from "../settings.ts";
import { compileCommands } from "./commands.ts";
import { PROGRAMS } from "./programs/index.ts";
import { Script } from "./script.ts";

/** Words with nothing in them that a shell would act on. After a known program's name, they need no parser. */
const PLAIN_COMMAND = /^[a-z][\w./:=@,+ -]{0,1024}$/;

function plainWords(command: string): string[] | undefined {
  const words = PLAIN_COMMAND.test(command) ? command.split(" ") : undefined;
  return words && words[0] !== "time" && PROGRAMS.has(words[0] as string) && !words.includes("") ? words : undefined;
}

/** Gives a function that records what a command, as text or as a list of words, does when run in the folder `from`. */
export function compileShell(
  written: readonly (readonly [string, CommandLabel])[],
): (command: unknown, from: string, footprint: Footprint) => void {
  const commands = compileCommands(written);
  return (command, from, footprint) => {
    const shell = new Script(commands, from, footprint);
    const words = typeof command === "string" ? plainWords(command) : command;
    if (Array.isArray(words) && words.every((word) => typeof word === "string")) shell.run(words);
    else if (typeof command === "string") shell.script(command);
    else shell.unknown();
    // Some agents' shells stay in the folder, and the next call's paths would be judged as the workspace's.
    for (const directory of shell.scope.directories) if (directory !== from) footprint.touch(directory, "read");
  };
}
