import type { HereDocBody, ParameterExpansionPart, SyntaxNode, Word, WordPart } from "unbash";
import { UNKNOWN } from "../paths.ts";
import type { Shell } from "./context.ts";
import { SOME_NAME } from "./environment.ts";

/** Labels the commands in a piece of syntax, and gives their output. */
export interface Walker extends Shell {
  walk(node: SyntaxNode): string;
  walkChildren(node: SyntaxNode): void;
}

const PLAIN_WORD = /^[\w./:=@,+-]+$/;
const LONGEST_WORD = 1 << 22;
/** Marks where an unquoted expansion splits a word. */
const BREAK = "\u0001";

function parameterText(part: ParameterExpansionPart, shell: Walker): string {
  const { parameter, prefix, index, operation } = part;
  if (!prefix && !index && !operation) return shell.variable(parameter);
  shell.walkChildren(part);
  if (prefix === "#") return SOME_NAME;
  if (prefix === "!") shell.variable(shell.variable(parameter));
  else shell.variable(parameter);
  // zsh's flags and bash's prompt expansion can run what a variable holds, and := sets one.
  if (operation?.type === "Unknown" || operation?.type === "Transform") shell.unknown();
  if (operation?.type === "Default" && operation.operator.endsWith("=")) shell.assign(parameter, UNKNOWN);
  return UNKNOWN;
}

function partText(part: WordPart, shell: Walker, splits: boolean): string {
  let text: string;
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value;
    case "DoubleQuoted":
    case "LocaleString":
      return partsText(part.parts, shell, false);
    case "Glob":
    case "BraceExpansion":
      if (!part.parts) return part.text;
      text = partsText(part.parts, shell, splits);
      return part.type === "Glob" ? (/[$`]/.test(part.text) ? UNKNOWN : part.value) : `{${text}}`;
    case "SimpleExpansion":
      text = shell.variable(part.text.slice(1));
      break;
    case "ParameterExpansion":
      text = parameterText(part, shell);
      break;
    case "CommandExpansion":
    case "ProcessSubstitution":
      if (!part.script) shell.unknown();
      text = shell.apart(() => (part.script ? shell.walk(part.script) : UNKNOWN));
      if (part.type === "ProcessSubstitution") return "/dev/fd/63";
      break;
    default:
      shell.walkChildren(part);
      // To zsh, parentheses after a wildcard can hold code.
      if (part.type === "ExtendedGlob" && /^\+|e\W/.test(part.pattern)) shell.unknown();
      return part.type === "ArithmeticExpansion" ? SOME_NAME : UNKNOWN;
  }
  return splits ? text.replaceAll(/\s+/g, BREAK) : text;
}

function partsText(parts: readonly WordPart[], shell: Walker, splits: boolean): string {
  let text = "";
  for (const part of parts) {
    text += partText(part, shell, splits);
    if (text.length > LONGEST_WORD) throw new Error(`a word expands to more than ${LONGEST_WORD} characters`);
  }
  return text;
}

/** A word where the shell does not split it, as in an assignment or a here-document. */
export function expandText(word: Word | HereDocBody, shell: Walker): string {
  if (word.parts) return partsText(word.parts, shell, false);
  return word.type === "Word" ? word.value : word.text;
}

/** The words that one word becomes. Wildcards stay as they are written. */
export function expandWord(word: Word, shell: Walker): string[] {
  // The parser reads a word again to give its parts.
  if (PLAIN_WORD.test(word.text)) return [word.text];
  const { parts } = word;
  if (!parts) return [word.value];
  const text = partsText(parts, shell, true);
  const texts = parts.some((part) => part.type === "BraceExpansion") ? shell.expand(text) : [text];
  if (texts.length === 1 && texts[0] !== "" && !text.includes(BREAK)) return texts;
  const isQuoted = /["']/.test(word.text);
  return texts.flatMap((each) => each.split(BREAK)).filter((field) => isQuoted || field !== "");
}
