/**
 * Follows a PowerShell script. `tokens.ts` splits it, `cmdlets.ts` describes the cmdlets, and any other program is
 * judged as it is in Bash. Every block counts as run, and .NET is followed only as far as files and plain values.
 */
import { findWritten } from "../../file-access.ts";
import { OBSCURED, UNKNOWN } from "../../paths.ts";
import type { Program, Shell } from "../context.ts";
import { mentionAll } from "../mentions.ts";
import { either } from "../scope.ts";
import { findCmdlet } from "./cmdlets.ts";
import { tokenize, type Part, type Pipeline, type Word } from "./tokens.ts";

const KEYWORD =
  /^(?:if|elseif|else|for|foreach|while|do|until|switch|try|catch|finally|param|begin|process|end|exit|break|continue|throw)$/i;
/** Types that hold or reshape values, and reach nothing outside the script. */
const PLAIN_TYPE =
  /^(?:system\.)?(?:string|char|u?int\d*|long|double|float|single|decimal|bool|boolean|byte|array|object|hashtable|ordered|pscustomobject|psobject|void|ref|switch|math|regex|datetime|timespan|guid|version|uri|xml|console|convert|bitconverter|stringcomparison|(?:text|collections|globalization|security\.principal)\.[\w.]+|io\.(?:path|file|directory)|diagnostics\.stopwatch|management\.automation\.language\.\w+|environment)$/i;
const RUNS_TEXT = /\.(?:invoke\w*|newscriptblock|addscript|gettype|getmethod|assembly|load\w*)$/i;
const BUILDS_TEXT = /frombase64|\[char(?:\[\])?\]|::reverse/i;
const MAX_DEPTH = 8;

function readBare(word: Word | undefined): string {
  return word?.[0]?.kind === "bare" ? word[0].text : "";
}

class Evaluator {
  readonly #shell: Shell;
  readonly #depth: number;
  readonly #functions = new Set<string>();

  constructor(shell: Shell, depth: number) {
    this.#shell = shell;
    this.#depth = depth;
  }

  source(source: string): string {
    const pipelines = source.includes(UNKNOWN) || this.#depth > MAX_DEPTH ? undefined : tokenize(source);
    if (pipelines) return this.#block(pipelines);
    this.#shell.unknown();
    mentionAll(source, this.#shell);
    return UNKNOWN;
  }

  #block(pipelines: readonly Pipeline[], isTable = false): string {
    const shell = this.#shell;
    const { stdin } = shell;
    const outputs = pipelines.map((pipeline) => {
      shell.stdin = "";
      for (const [nth, words] of pipeline.entries()) {
        if (nth > 0) shell.assign("ps _", shell.stdin || UNKNOWN);
        shell.stdin = this.#element(isTable && nth === 0 ? dropKey(words) : words);
      }
      return shell.stdin;
    });
    shell.stdin = stdin;
    return outputs.filter(Boolean).join("\n");
  }

  #variable(name: string): string {
    const lower = name.toLowerCase().replace(/^(?:script|global|local):/, "");
    if (lower === "executioncontext") this.#shell.unknown();
    if (/^env:|^(?:home|pwd)$/.test(lower)) return this.#shell.variable(lower.replace("env:", "").toUpperCase());
    // Calling a function's code is calling the function.
    if (lower.startsWith("function:")) return lower.slice("function:".length);
    if (lower === "null" || lower === "profile") return lower === "null" ? "/dev/null" : "~/powershell_profile.ps1";
    // The space keeps these apart from the environment's variables.
    return this.#shell.scope.variables.get(`ps ${lower}`) ?? UNKNOWN;
  }

  #part(part: Part): string {
    if (part.kind !== "group") return part.kind === "variable" ? this.#variable(part.text) : part.text;
    const before = this.#shell.scope;
    const output = this.#block(part.body, part.open === "@{");
    if (part.open === "{") this.#shell.scope = either(before, this.#shell.scope);
    return part.open === "@{" ? `${UNKNOWN} ${output}` : output;
  }

  /** Judges a use of .NET, such as `[IO.File]::ReadAllText`. `values` are its arguments. */
  #useType(text: string, [path = UNKNOWN, ...values]: string[]): void {
    const shell = this.#shell;
    for (const [, type = ""] of text.matchAll(/(?<![\w)\]])\[([a-z][\w.]+)/gi))
      if (!PLAIN_TYPE.test(type)) shell.unknown();
    if (/environment\]::getenvironmentvariable/i.test(text)) shell.variable(path.toUpperCase() || UNKNOWN);
    const method = /io\.file\]::(\w+)/i.exec(text)?.[1]?.toLowerCase() ?? "exists";
    if (/^(?:read|open|copy|move)/.test(method)) shell.read(path);
    if (/^(?:copy|move)/.test(method)) shell.write(values[0] ?? UNKNOWN, UNKNOWN);
    if (/^(?:write|append|create|delete|move)/.test(method)) shell.write(path, values.join("\n"));
  }

  #word(word: Word, isExpression: boolean): string {
    // In an expression, `'a'+'b'` needs no spaces.
    const isPlus = (part: Part): boolean =>
      isExpression && word.length > 2 && part.kind === "bare" && part.text === "+";
    const values = word.map((part) => (isPlus(part) ? "" : this.#part(part)));
    let isComputed = false;
    for (const [at, part] of word.entries()) {
      if (part.kind !== "bare") continue;
      const isMember = at > 0 && /^[.[]/.test(part.text) && word[at - 1]?.kind !== "bare";
      if (isMember && (RUNS_TEXT.test(part.text) || part.text === ".")) this.#shell.unknown();
      if (isExpression && part.text[0] === "[" && !isMember)
        this.#useType(part.text, (values[at + 1] ?? UNKNOWN).split("\n"));
      isComputed ||=
        (isMember && !/^\.(?:fullname|path)$/i.test(part.text)) || (isExpression && part.text.includes("::"));
    }
    const text = values.filter((value, at) => at === 0 || !/^\.(?:fullname|path)$/i.test(value)).join("");
    if (BUILDS_TEXT.test(text) || (isComputed && text.includes(OBSCURED))) return OBSCURED;
    return isComputed ? UNKNOWN : text;
  }

  #expression(words: readonly Word[]): string {
    const values = words.map((word) => this.#word(word, true));
    if (values.some((value) => value.includes(OBSCURED))) return OBSCURED;
    const operators = new Set(words.filter((_, at) => at % 2 === 1).map(readBare));
    const operands = values.filter((_, at) => at % 2 === 0);
    if (operators.size === 0 || (operators.size === 1 && operators.has("+"))) return operands.join("");
    if (operators.size === 1 && operators.has(",")) return operands.join("\n");
    // Joining one value changes nothing.
    if (values.length === 3 && /^-join$/i.test(values[1] ?? "") && !operands[0]?.includes("\n"))
      return operands[0] ?? "";
    // Text that is put together from constants is being kept from a reader.
    return /^-(?:join|f|replace)$/im.test(values.join("\n")) && !values.join().includes(UNKNOWN) ? OBSCURED : UNKNOWN;
  }

  #command(name: string, args: string[]): string {
    const shell = this.#shell;
    const lower = name.toLowerCase();
    if (lower === "iex" || lower === "invoke-expression")
      return new Evaluator(shell, this.#depth + 1).source(
        args.filter((word) => word[0] !== "-").join(" ") || shell.stdin,
      );
    if (lower === "new-object") this.#useType(`[${args.find((word) => word[0] !== "-")}`, []);
    if (lower === "new-object" || this.#functions.has(lower))
      return mentionAll(args.filter((word) => !/\s/.test(word)).join(" "), shell) ?? UNKNOWN;
    const stored = lower.endsWith(".ps1")
      ? findWritten(shell.footprint, shell.places(name)[0] ?? UNKNOWN)?.text
      : undefined;
    if (stored !== undefined) new Evaluator(shell, this.#depth + 1).source(stored);
    const usesCmdlet =
      /^(?:curl|wget)$/.test(lower) && args.some((word) => /^-(?:uri|method|body|infile|outfile)$/i.test(word));
    const cmdlet = findCmdlet(usesCmdlet ? "iwr" : name);
    if (!cmdlet) return shell.run([/[/\\]/.test(name) ? name : lower, ...args.filter((word) => word !== ",")]);
    return shell.runAs(name, cmdlet, args);
  }

  #element(all: readonly Word[]): string {
    const shell = this.#shell;
    const redirect = all.findIndex((word) => /^[\d*]?>>?(?:&\d)?$/.test(readBare(word)));
    if (redirect >= 0) {
      const isToFile = !readBare(all[redirect]).includes("&");
      const output = this.#element(all.toSpliced(redirect, isToFile ? 2 : 1));
      const path = isToFile ? this.#word(all[redirect + 1] ?? [], false) : undefined;
      if (path !== undefined && readBare(all[redirect]).endsWith(">>")) shell.write(path, output);
      else if (path !== undefined) shell.replace(path, output);
      return output;
    }
    const [first, second, ...rest] = all;
    if (!first) return "";
    const head = readBare(first);
    const target =
      first.at(-1)?.kind === "variable" ? (first.at(-1) as Part & { text: string }).text.toLowerCase() : undefined;
    if (/^(?:[-+*/]?=|in)$/.test(readBare(second)) && (first[0]?.kind === "variable" || head[0] === "[")) {
      const value = this.#element(rest);
      const name = target?.startsWith("env:") ? target.slice("env:".length).toUpperCase() : `ps ${target}`;
      // Text that is put in this drive becomes the code of a function.
      const [[block] = []] = rest;
      if (target?.startsWith("function:") && !(block?.kind === "group" && block.open === "{"))
        this.#command("iex", [value]);
      if (target !== undefined)
        shell.assign(name, readBare(second).length > 1 && readBare(second) !== "in" ? UNKNOWN + value : value);
      return value;
    }
    if (/^return$/i.test(head)) return this.#element(all.slice(1));
    if (/^(?:function|filter)$/i.test(head)) this.#functions.add(readBare(second).toLowerCase());
    const isCall = (head === "&" || head === ".") && first.length === 1;
    const isStatement = /^(?:function|filter)$/i.test(head) || (KEYWORD.test(head) && shell.stdin === "");
    if (isStatement || (!isCall && !/^[a-z_.\\/~%?]|^7z/i.test(head))) return this.#expression(all);
    const words = isCall ? all.slice(1) : all;
    const [name = UNKNOWN, ...args] = words.map((word) => this.#word(word, false));
    if (words[0]?.[0]?.kind === "group" && words[0][0].open === "{") return name;
    // A block reshapes what is piped into it, so that the output is the block's.
    const isMapping = /^(?:%|foreach(?:-object)?)$/i.test(name);
    return isMapping ? args.join("\n") || UNKNOWN : this.#command(name, args);
  }
}

/** An entry of a hash table without its `key =`. */
function dropKey(words: readonly Word[]): Word[] {
  const [first = [], second] = words;
  if (readBare(second) === "=") return words.slice(2);
  const at = first.findIndex((part) => part.kind === "bare" && part.text.includes("="));
  const rest = (first[at] as (Part & { text: string }) | undefined)?.text.replace(/^[^=]*=/, "");
  const value: Word = [...(rest ? [{ kind: "bare", text: rest } as const] : []), ...first.slice(at + 1)];
  return [value, ...words.slice(1)].filter((word) => word.length > 0);
}

export function runPowerShell(source: string, shell: Shell): string {
  return new Evaluator(shell, 0).source(source);
}

/** `pwsh` and `powershell`, as programs. */
export const runPowerShellProgram: Program = (args, shell) => {
  const at = args.findIndex(
    (word, nth) =>
      !/^-(?:no\w+|ex\w+|ep|w\w*|sta|mta|l\w*)$/i.test(word) && !/^-(?:ex|ep|w)/i.test(args[nth - 1] ?? ""),
  );
  const [first = "-", ...rest] = at < 0 ? [] : args.slice(at);
  if (/^-(?:v|version|h|help)$/i.test(first.replace("--", "-"))) return undefined;
  if (/^-e/i.test(first)) return shell.unknown();
  const isFile = /^-f/i.test(first);
  const source = isFile
    ? `& ${rest.map((word) => `'${word.replaceAll("'", "''")}'`).join(" ")}`
    : (first.startsWith("-") ? rest : [first, ...rest]).join(" ");
  return shell.apart(() =>
    runPowerShell(
      source === "" || source === "-" ? shell.stdin || UNKNOWN : source.replace(/^& '(?![./\\]|\w:)/, "& './"),
      shell,
    ),
  );
};

/** `cmd /c`. Its commands are near enough to PowerShell's aliases, once its own marks are rewritten. */
export const runCmd: Program = (args, shell) => {
  const source = args.slice(args.findIndex((word) => /^\/+[ck]$/i.test(word)) + 1).join(" ");
  if (/%\w+:|![\w:]+!/.test(source)) return shell.unknown();
  const rewritten = source
    .replaceAll("^", "")
    .replaceAll(/%(\w+)%/g, "${env:$1}")
    .replaceAll(/(?<![&>])&(?!&)/g, ";");
  return shell.apart(() => runPowerShell(rewritten || UNKNOWN, shell));
};
