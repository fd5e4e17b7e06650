import { forEachChild, parse } from "unbash";
import type { AndOr, Assignment, Command, For, Redirection, SyntaxNode } from "unbash";
import { UNKNOWN } from "../paths.ts";
import { hidesCommand } from "./environment.ts";
import { Process } from "./process.ts";
import { PROGRAMS } from "./programs/index.ts";
import { either } from "./scope.ts";
import { expandText, expandWord, type Walker } from "./words.ts";

/** Follows a script's syntax. Every branch counts, since which one runs is not known. */
export class Script extends Process implements Walker {
  script(source: string): string {
    if (source.includes(UNKNOWN)) this.unknown();
    this.spend(source.length * 4);
    const script = parse(source);
    // The parser's guess at broken code may not be the shell's, so all that the text names counts.
    if (script.errors?.length) this.words = [source];
    return this.walk(script);
  }

  walkChildren(node: SyntaxNode): void {
    forEachChild(node, (child) => void this.walk(child));
  }

  walk(node: SyntaxNode): string {
    this.enter();
    return this.leave(this.#outputOf(node));
  }

  #outputOf(node: SyntaxNode): string | void {
    switch (node.type) {
      case "Script":
        if ("errors" in node && node.errors?.length) this.unknown();
        return node.commands.map((statement) => this.walk(statement)).join("\n");
      case "Statement":
        return node.background ? this.apart(() => this.walk(node.command)) : this.walk(node.command);
      case "Command":
        return this.#command(node);
      case "AndOr":
        return this.#list(node);
      case "Pipeline":
        return node.commands.reduce((input, command) => {
          // Whether the last stage shares the shell's state differs from shell to shell.
          return this.#perhaps(() => this.#withInput(input, () => this.walk(command)));
        }, this.stdin);
      case "Subshell":
        return this.apart(() => this.walkChildren(node));
      case "Redirected":
        return void this.#withInput(this.#redirect(node.redirects), () => this.walk(node.command));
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

  #perhaps<T>(action: () => T): T {
    const before = this.scope;
    const result = action();
    if (before !== this.scope) this.spend(this.scope.variables.size * 8);
    this.scope = either(before, this.scope);
    return result;
  }

  #withInput(input: string, action: () => string): string {
    const { stdin } = this;
    this.stdin = input;
    const output = action();
    this.stdin = stdin;
    return output;
  }

  /** A command after `&&` sees all that came before it. What follows the list may see any part of it. */
  #list({ commands, operators }: AndOr): void {
    let possible = this.scope;
    commands.forEach((command, nth) => {
      if (operators[nth - 1] === "||" || operators[nth - 2] === "||") this.scope = possible;
      this.walk(command);
      this.spend(this.scope.variables.size * 8);
      possible = nth === 0 ? this.scope : either(possible, this.scope);
    });
    this.scope = possible;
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

  /** Gives the standard input that results. */
  #redirect(redirects: readonly Redirection[]): string {
    let input = this.stdin;
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") input = expandText(redirect.body, this).replace(/\n$/, "");
      else if (!redirect.target) this.unknown();
      else if (redirect.type === "HereString") input = expandText(redirect.target, this);
      else {
        const { operator } = redirect;
        if (operator[0] === "<") input = UNKNOWN;
        for (const path of expandWord(redirect.target, this)) {
          if (operator.endsWith("&") && /^\d*-?$/.test(path)) continue;
          if (operator[0] === "<") this.read(path);
          if (/^&?>\|?$/.test(operator)) this.replace(path);
          else if (operator.includes(">")) this.write(path);
          // It could be /dev/tcp.
          if (path[0] === UNKNOWN || (path.startsWith("/dev/") && path.includes(UNKNOWN)))
            this.footprint.light("outbound");
        }
      }
    }
    return input;
  }

  #valueOf(assignment: Assignment): string {
    const { name, value, index, append } = assignment;
    if (value.type === "Word" && !index) return (append ? this.variable(name) : "") + expandText(value, this);
    this.walkChildren(assignment);
    return UNKNOWN;
  }

  #command(command: Command): string {
    const words = command.name ? expandWord(command.name, this) : [];
    for (const argument of command.args) {
      if (argument.type === "Assignment") words.push(`${argument.name}=${this.#valueOf(argument)}`);
      else for (const word of expandWord(argument, this)) words.push(word);
    }
    const input = this.#redirect(command.redirects);
    const { variables } = this.scope;
    this.words = words;
    for (const item of command.prefix) if (item.type === "Assignment") this.assign(item.name, this.#valueOf(item));
    const assigned = this.scope.variables;

    const [name = ""] = words;
    const body = this.scope.functions.get(name);
    if (body) this.#withInput(input, () => this.#perhaps(() => this.walk(body)));
    const output = body && !PROGRAMS.has(name) ? UNKNOWN : this.#withInput(input, () => this.run(words));
    if (command.name && assigned !== variables) {
      // Assignments before a command end with it.
      const before = { ...this.scope, variables };
      this.scope = this.scope.variables === assigned ? before : either(before, this.scope);
    }
    return body ? UNKNOWN : output;
  }
}
