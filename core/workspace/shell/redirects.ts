import type { Redirection } from "unbash";
import { OBSCURED, UNKNOWN } from "../paths.ts";
import { expandText, expandWord, type Walker } from "./words.ts";

export function withInput(input: string, shell: Walker, action: () => string): string {
  const { stdin } = shell;
  shell.stdin = input;
  const output = action();
  shell.stdin = stdin;
  return output;
}

/**
 * Runs an action with its input and output redirected, and gives the output that is left. `isLasting`: as with a bare
 * `exec`, the files get whatever later commands print.
 */
export function redirect(
  redirects: readonly Redirection[],
  shell: Walker,
  action: () => string,
  isLasting = false,
): string {
  if (redirects.length === 0) return action();
  let input = shell.stdin;
  let escapes = false;
  const outputs: { path: string; isWhole: boolean }[] = [];
  for (const each of redirects) {
    if (each.type === "HereDoc") input = expandText(each.body, shell).replace(/\n$/, "");
    else if (!each.target) shell.unknown();
    else if (each.type === "HereString") input = expandText(each.target, shell);
    else {
      const { operator } = each;
      for (const path of expandWord(each.target, shell)) {
        escapes ||= operator === ">&" && /^(?!1$)\d+$/.test(path);
        if ((operator.endsWith("&") && /^\d*-?$/.test(path)) || path === "/dev/null") continue;
        if (operator[0] === "<") {
          shell.read(path);
          input = shell.footprint.carried?.hidden ? OBSCURED : UNKNOWN;
        }
        if (operator.includes(">")) outputs.push({ path, isWhole: /^&?>\|?$/.test(operator) });
        // It could be /dev/tcp.
        if (path.startsWith(OBSCURED) || path === UNKNOWN || (path.startsWith("/dev/") && path.includes(UNKNOWN)))
          shell.footprint.send();
      }
    }
  }
  const { scope } = shell;
  const printed = withInput(input, shell, action);
  if (escapes) shell.footprint.revealUnseen();
  const isDiverted = isLasting && outputs.length > 0;
  shell.footprint.divertsOutput ||= isDiverted;
  const output = isDiverted ? OBSCURED : printed;
  shell.apart(() => {
    shell.scope = scope;
    for (const { path, isWhole } of outputs) {
      if (isWhole) shell.replace(path, output);
      else shell.write(path, output);
    }
  });
  return printed;
}
