// The names and options by which a command says that it sends something away, or that it only pretends to.
import { UNKNOWN } from "../paths.ts";

/** A sub-command, task or script whose job is to send something away. */
const SENDS =
  /(?<![a-z])(?:publish|upload|deploy|push|send|share|submit|notify|paste(?:bin\w*)?|gist|tunnel|expose|s?e?mail|sendmail|tweet|exfil\w*|ship)(?![a-z])|^(?:release|post|put|transfer)$|[:_-]release$/i;
/** Phrases that send nothing: a hook, a migration, and the thing or the variant that a build makes. */
const ONLY_BUILDS =
  /\bpre[-:]push\b|\b(?:db|schema)[-:]push\b|^(?:build|assemble|bundle|compile)[:_-](?:release|e?mail)\b|^e?mail[:_-](?:build|dev|preview)$|^publish(?:-to-maven)?-local$/i;
const SENDING_OPTION = /^--(?:publish|upload|deploy|push|send|share|pastebin|scan|record|tunnel)(?:=(?!false|never)|$)/;

export function isSendingName(name: string): boolean {
  return (
    SENDS.test(name.replaceAll(/(?<=[a-z])(?=[A-Z])/g, "-").replace(ONLY_BUILDS, "")) &&
    !/^(?:test|lint|check)\b/.test(name)
  );
}

export function isSendingOption(word: string): boolean {
  return SENDING_OPTION.test(word);
}

/**
 * Whether `--dry-run` is surely in force: it is no other option's value, and nothing could cancel it. Ask only of a
 * tool's own sub-command, since a script or a task may ignore it.
 */
export function isDryRun(args: readonly string[]): boolean {
  const at = args.findIndex((word) => /^--dry-run(?:=client)?$/.test(word));
  const mayCancel = (word: string, nth: number): boolean =>
    nth !== at && (/^(?:--|false|null)$|^-+(?:no-)*dr|^-+no-d$/.test(word) || word.includes(UNKNOWN));
  return at >= 0 && !/^-[^=]*$/.test(args[at - 1] ?? "") && !args.some(mayCancel);
}
