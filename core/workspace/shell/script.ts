import { forEachChild, parse } from "unbash";
import type { AndOr, Assignment, Command, For, Pipeline, SyntaxNode } from "unbash";
import { OBSCURED, UNKNOWN } from "../paths.ts";
import { DECODES, NETWORK_CODE } from "../scripts/patterns.ts";
import { findPicked, isCredentialVariable, takesUnseen, type Picked } from "../variables.ts";
import { hidesCommand } from "./environment.ts";
import { runLocal } from "./local.ts";
import { Process } from "./process.ts";
import { redirect, withInput } from "./redirects.ts";
import { either } from "./scope.ts";
import { BREAK, expandText, expandWord, type Walker } from "./words.ts";

const MAX_OUTPUT_LENGTH = 1 << 16;

function addOutput(output: string, more: string): string {
  if (more === UNKNOWN || more === "") return output;
  return output.length > MAX_OUTPUT_LENGTH ? OBSCURED : `${output}\n${more}`;
}

/** A shell runs nothing of a last command whose quote is left open, so closing it can only add to what is judged. */
function parseScript(source: string): ReturnType<typeof parse> {
  const script = parse(source);
  if (!script.errors?.length) return script;
  return ["'", '"'].map((quote) => parse(source + quote)).find(({ errors }) => !errors?.length) ?? script;
}

/** Follows a script's syntax. Every branch counts, since which one runs is not known. */
export class Script extends Process implements Walker {
  /** How many pipelines the walk is inside. */
  #pipelines = 0;
  #source = "";

  script(source: string): string {
    // Text that the shell put into the script is a word of it, unless an outsider or a written file could make it code.
    if (source.includes(OBSCURED) || (source.includes(UNKNOWN) && this.footprint.carried)) this.unknown();
    this.spend(source.length * 4);
    const script = parseScript(source);
    const outer = this.#source;
    this.#source = source;
    const output = this.walk(script);
    this.#source = outer;
    return output;
  }

  /** The parser's guess at broken code may not be the shell's, so all that the text names counts. */
  #judgeBroken(): void {
    const source = this.#source;
    this.words = [source];
    if (NETWORK_CODE.test(source) || DECODES.test(source) || /\$['({]/.test(source)) return this.unknown();
    for (const piece of source.replaceAll(/["'\\]/g, "").split(/[\n;|&()<>`]+/))
      this.apart(() => runLocal("./script", piece.match(/\S+/g) ?? [], this));
  }

  /** Gives all that the children print, though not in what order or how often. */
  walkChildren(node: SyntaxNode): string {
    let output = UNKNOWN;
    forEachChild(node, (child) => void (output = addOutput(output, this.walk(child))));
    return output;
  }

  walk(node: SyntaxNode): string {
    this.enter();
    if (node.type !== "Command" && node.type !== "Pipeline" && node.type !== "Redirected")
      return this.leave(this.#evaluate(node));
    this.#pipelines++;
    const output = this.#evaluate(node);
    if (--this.#pipelines === 0) this.footprint.endPipeline(this.keepsDoubtfulText);
    return this.leave(output);
  }

  #evaluate(node: SyntaxNode): string | void {
    switch (node.type) {
      case "Script":
        if ("errors" in node && node.errors?.length) this.#judgeBroken();
        return node.commands.map((statement) => this.#statement(statement)).join("\n");
      case "Statement":
        return node.background ? this.apart(() => this.walk(node.command)) : this.walk(node.command);
      case "Command":
        return this.#guardedCommand(node);
      case "AndOr":
        return this.#list(node);
      case "Pipeline":
        return this.#pipeline(node);
      case "Subshell":
        return this.apart(() => this.walkChildren(node));
      case "Redirected":
        return redirect(node.redirects, this, () => this.walk(node.command));
      case "For":
        return this.#each(node);
      case "Select":
        this.assign(node.name.value, UNKNOWN);
        return this.#repeat(node);
      case "While":
      case "ArithmeticFor":
        return this.#repeat(node);
      case "If":
      case "Elif":
      case "Case":
      case "Coproc":
        return forEachChild(node, (child) => void this.#perhaps(() => this.walk(child)));
      case "Function":
        this.apart(() => this.walk(node.body));
        this.scope = { ...this.scope, functions: new Map(this.scope.functions).set(node.name.value, node.body) };
        return this.spend(this.scope.functions.size * 8);
      case "Word":
        return hidesCommand(expandText(node, this)) ? this.unknown() : undefined;
      case "SimpleExpansion":
      case "ParameterExpansion":
      case "CommandExpansion":
        return void expandText({ type: "Word", text: "", value: "", pos: 0, end: 0, parts: [node] }, this);
      case "ArithmeticWord":
        if (/^[A-Za-z_]\w*$/.test(node.value) && /[A-Z]/.test(node.value)) this.variable(node.value);
        return this.walkChildren(node);
      default:
        return this.walkChildren(node);
    }
  }

  #statement(node: SyntaxNode): string {
    const isInner = this.#pipelines > 0 && !this.isSubstitution;
    return isInner ? this.footprint.runInnerStatement(() => this.walk(node)) : this.walk(node);
  }

  /** A function could stand in for the filter, and show everything. */
  #findPicked(text: string): Picked | undefined {
    return this.scope.functions.size > 0 ? undefined : findPicked(text);
  }

  /** Some commands show none of a credential that they use: curl logging in to a server, or a filter of settings. */
  #guardedCommand(command: Command): string {
    const { name, args, prefix, redirects } = command;
    const run = (): string => this.#command(command);
    if (name?.text === "curl") {
      const mayShow = args.some(({ text }) => /^(?:-\w*[vw]|--(?:verb|trace|write)|file:)/.test(text));
      return mayShow ? run() : this.footprint.useUnseen(run);
    }
    if (prefix.length > 0 || !args.at(-1)?.text.includes(".env")) return run();
    const picked = this.#findPicked([name, ...args].map((word) => word?.text).join(" "));
    // A command around this one, or a redirect, could keep the lines or their names from the result.
    const isShown =
      this.#pipelines === 1 && redirects.every(({ pos, end }) => this.#source.slice(pos, end) === "2>/dev/null");
    return picked === "names" || (picked && isShown) ? this.#pick(picked, run) : run();
  }

  /** Runs the command that reads what `picked` is taken from. The result will show whether a credential was among it. */
  #pick(picked: Picked, run: () => string): string {
    const output = this.footprint.useUnseen(run);
    if (picked !== "names") {
      this.footprint.show(picked);
      this.footprint.mayReadSecret = true;
    }
    return output;
  }

  #pipeline({ commands, pos, end }: Pipeline): string {
    const found = this.#findPicked(this.#source.slice(pos, end));
    const picked = found === "settings" && this.#pipelines > 1 ? undefined : found;
    return commands.reduce((input, command, nth) => {
      // Whether the last stage shares the shell's state differs from shell to shell.
      const run = (): string => this.#perhaps(() => withInput(input, this, () => this.walk(command)));
      return picked && nth === 0 ? this.#pick(picked, run) : run();
    }, this.stdin);
  }

  #perhaps<T>(action: () => T): T {
    const before = this.scope;
    const result = action();
    if (before !== this.scope) this.spend(this.scope.variables.size * 8);
    this.scope = either(before, this.scope);
    return result;
  }

  /** A command after `&&` sees all that came before it. What follows the list may see any part of it. */
  #list({ commands, operators }: AndOr): string {
    let possible = this.scope;
    let output = UNKNOWN;
    commands.forEach((command, nth) => {
      if (operators[nth - 1] === "||" || operators[nth - 2] === "||") this.scope = possible;
      output = addOutput(output, this.walk(command));
      this.spend(this.scope.variables.size * 8);
      possible = nth === 0 ? this.scope : either(possible, this.scope);
    });
    this.scope = possible;
    return output;
  }

  /** A second round sees whatever the first one changed as not known. */
  #repeat(loop: SyntaxNode): void {
    const before = this.scope;
    this.#perhaps(() => this.walkChildren(loop));
    if (this.scope !== before) this.#perhaps(() => this.walkChildren(loop));
  }

  #each({ name, wordlist, body }: For): void {
    const values = wordlist?.flatMap((word) => expandWord(word, this)) ?? [];
    // One wildcard can give many rounds.
    for (const value of values.length > 1 ? values : [values[0] ?? UNKNOWN, values[0] ?? UNKNOWN]) {
      this.#perhaps(() => {
        this.assign(name.value, value);
        this.walk(body);
      });
    }
  }

  #expandAssignment(assignment: Assignment): string {
    const { name, value, index, append } = assignment;
    if (value.type === "Word" && !index) {
      // Using such a variable counts as reading a credential, so setting it need not.
      const text = isCredentialVariable(name)
        ? this.footprint.useUnseen(() => expandText(value, this))
        : expandText(value, this);
      return (append ? this.variable(name) : "") + text;
    }
    // An array keeps its words, so that `"${list[@]}"` gives them again.
    if (value.type === "ArrayValue" && !append)
      return value.elements.flatMap((word) => expandWord(word, this)).join(BREAK);
    return this.walkChildren(assignment).includes(OBSCURED) ? OBSCURED : UNKNOWN;
  }

  #command(command: Command): string {
    const words = command.name ? expandWord(command.name, this) : [];
    for (const argument of command.args) {
      if (argument.type === "Assignment") words.push(`${argument.name}=${this.#expandAssignment(argument)}`);
      else if (takesUnseen(words, argument.text, (name) => this.wasSet(name)))
        words.push(this.footprint.useUnseen(() => expandText(argument, this)));
      else for (const word of expandWord(argument, this)) words.push(word);
    }
    return redirect(command.redirects, this, () => this.#invoke(command, words), words.at(-1) === "exec");
  }

  #invoke(command: Command, words: readonly string[]): string {
    const { variables } = this.scope;
    this.words = words;
    for (const item of command.prefix)
      if (item.type === "Assignment") this.assign(item.name, this.#expandAssignment(item));
    const assigned = this.scope.variables;

    const [name = ""] = words;
    const body = this.scope.functions.get(name);
    if (body) {
      this.#perhaps(() => {
        words.slice(1, 10).forEach((value, nth) => this.assign(String(nth + 1), value));
        this.assign("@", words.slice(1).join(" "));
        this.walk(body);
      });
    }
    const output = body && !this.knows(name) ? UNKNOWN : this.run(words);
    if (command.name && assigned !== variables) {
      // Assignments before a command end with it.
      const before = { ...this.scope, variables };
      this.scope = this.scope.variables === assigned ? before : either(before, this.scope);
    }
    return body ? UNKNOWN : output;
  }
}
