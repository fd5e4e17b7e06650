/**
 * Follows a shell command without running it. `script.ts` walks Bash's syntax and `powershell/` PowerShell's,
 * `process.ts` keeps their state, `programs/` describes well-known programs, and `local.ts` judges all others.
 */
import { showFile, touchFile } from "../file-access.ts";
import type { Footprint } from "../footprint.ts";
import { isOftenPlain } from "../known-files.ts";
import type { CommandLabel, WorkspaceLabel } from "../settings.ts";
import { noteTypedLinks } from "../web.ts";
import { compileCommands } from "./commands.ts";
import { runPowerShell } from "./powershell/script.ts";
import { findProgram } from "./programs/index.ts";
import { Script } from "./script.ts";

/** Words with nothing in them that a shell would act on. After a known program's name, they need no parser, unless they may pick from `.env`. */
const PLAIN_COMMAND = /^[a-z][\w./:=@,+ -]{0,1024}$/;

const SHOWS_FILE = /^cat ([\w./-]+)(?: 2>\/dev\/null)?$/;

function splitPlainWords(command: string): string[] | undefined {
  const words = PLAIN_COMMAND.test(command) && !command.includes(".env") ? command.split(" ") : undefined;
  return words && words[0] !== "time" && findProgram(words[0] as string) && !words.includes("") ? words : undefined;
}

interface CompiledShell {
  /** Records what a command, as text or as a list of words, does when it is run in the folder `from`. */
  addCommand(command: unknown, syntax: WorkspaceLabel["syntax"], from: string, footprint: Footprint): void;
  isKnownProgram: (name: string) => boolean;
}

export function compileShell(written: readonly (readonly [string, CommandLabel])[]): CompiledShell {
  const commands = compileCommands(written);
  return {
    isKnownProgram: (name) => findProgram(name) !== undefined || commands.describes(name),
    addCommand(command, syntax, from, footprint) {
      const shell = new Script(commands, from, footprint);
      if (typeof command === "string") {
        const isPowerShell = syntax === "powershell" || (syntax === "native" && footprint.root.isWindows);
        const words = isPowerShell ? undefined : splitPlainWords(command);
        const shown = isPowerShell || commands.describes("cat") ? undefined : SHOWS_FILE.exec(command)?.[1];
        if (shown !== undefined && isOftenPlain(shown)) showFile(footprint, footprint.root.resolve(shown, from));
        else if (words) shell.run(words);
        else if (isPowerShell) runPowerShell(command, shell);
        else shell.script(command);
        noteTypedLinks(footprint, command);
      } else if (Array.isArray(command) && command.every((word) => typeof word === "string")) shell.run(command);
      else shell.unknown();
      // Some agents' shells stay in the folder, and the next call's paths would be judged as the workspace's.
      for (const directory of shell.scope.directories) if (directory !== from) touchFile(footprint, directory, "read");
    },
  };
}
