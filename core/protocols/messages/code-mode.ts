// In Codex's code mode the model writes JavaScript, such as `text(await tools.exec_command({ cmd: "ls" }))`, in place
// of calling a tool. This finds the tool calls in such a script. It never runs the script: it follows constants, lists
// and small functions through the syntax tree, and takes every other value as unknown.
import { parse, type AnyNode, type CallExpression, type Function as FunctionNode } from "acorn";
import type { JsonObject } from "../../json.ts";
import {
  childNodes,
  Closure,
  concat,
  findReassigned,
  isKnown,
  isPrimitive,
  patternNames,
  Scope,
  UNKNOWN,
} from "./code-mode-values.ts";
import { toArgs } from "./values.ts";

export interface ScriptCall {
  /** Undefined if the script chooses the tool at run time, or cannot be followed. */
  tool: string | undefined;
  /** Undefined if they, or how often the call is made, are known only at run time. */
  args: JsonObject | undefined;
}

export interface Script {
  /** In the order in which the script makes them. Those under an `if` are included. */
  calls: ScriptCall[];
  /** Whether every call's tool and arguments are known. */
  complete: boolean;
}

const MAX_STEPS = 100_000;
/** Names through which a script could reach a tool without spelling out `tools.name(...)`. */
const BACK_DOORS = new Set([
  "tools",
  "globalThis",
  "eval",
  "Function",
  "constructor",
  "prototype",
  "__proto__",
  "Reflect",
]);
const OPAQUE_CALL: ScriptCall = { tool: undefined, args: undefined };

class ScriptReader {
  readonly calls: ScriptCall[] = [];
  readonly #reassigned: ReadonlySet<string>;
  /** Objects and lists that a value was taken from, and those given to code that might change them. */
  readonly #read = new Set<object>();
  readonly #exposed = new Set<object>();
  #steps = 0;
  #inLoop = false;

  constructor(program: AnyNode) {
    this.#reassigned = findReassigned(program);
    this.#evaluate(program, new Scope());
    if ([...this.#read].some((value) => this.#exposed.has(value))) {
      for (const call of this.calls) call.args = undefined;
    }
  }

  #evaluate(node: AnyNode, scope: Scope): unknown {
    if (++this.#steps > MAX_STEPS) throw new RangeError("the script is too long to follow");
    const evaluate = (child: AnyNode | null): unknown => (child ? this.#evaluate(child, scope) : null);
    switch (node.type) {
      case "Literal":
        return isPrimitive(node.value) ? node.value : UNKNOWN;
      case "Identifier":
        if (BACK_DOORS.has(node.name)) break;
        return this.#reassigned.has(node.name) ? UNKNOWN : scope.get(node.name);
      case "TemplateLiteral":
        return concat(
          node.quasis.flatMap(({ value }, at) => [
            value.cooked,
            node.expressions[at] ? evaluate(node.expressions[at]) : "",
          ]),
        );
      case "BinaryExpression": {
        const sides = [evaluate(node.left), evaluate(node.right)];
        return node.operator === "+" && sides.some((side) => typeof side === "string") ? concat(sides) : UNKNOWN;
      }
      case "ArrayExpression":
        if (node.elements.some((item) => item?.type === "SpreadElement")) return this.#skip(node, scope);
        return node.elements.map(evaluate);
      case "ObjectExpression": {
        const entries = node.properties.map((item) =>
          item.type === "Property" && item.kind === "init"
            ? [this.#key(item.key, item.computed, scope), evaluate(item.value)]
            : [this.#skip(item, scope)],
        );
        return entries.some(([key]) => key === UNKNOWN) ? this.#expose(entries) : Object.fromEntries(entries);
      }
      case "MemberExpression":
        return this.#member(evaluate(node.object), this.#key(node.property, node.computed, scope));
      case "AwaitExpression":
        return evaluate(node.argument);
      case "ArrowFunctionExpression":
      case "FunctionExpression":
        return new Closure(node, scope);
      case "FunctionDeclaration":
        return UNKNOWN;
      case "CallExpression":
        return this.#call(node, scope);
      case "VariableDeclarator":
        return this.#bind(node.id, evaluate(node.init ?? null), scope);
      case "Program":
      case "BlockStatement": {
        const inner = new Scope(scope, node.body);
        for (const statement of node.body) this.#expose(this.#evaluate(statement, inner));
        // A variable with no one value is never looked up, so a function that was declared for it is read here.
        for (const name of this.#reassigned) this.#expose(inner.getOwn(name));
        return UNKNOWN;
      }
      case "ForOfStatement": {
        const list = evaluate(node.right);
        const target = node.left.type === "VariableDeclaration" ? node.left.declarations[0]?.id : node.left;
        const run = (item: unknown): unknown => {
          const inner = new Scope(scope);
          if (target) this.#bind(target, item, inner);
          return this.#evaluate(node.body, inner);
        };
        if (!Array.isArray(list)) return this.#repeatedly(() => [this.#expose(list), run(UNKNOWN)]);
        for (const at of list.keys()) run(this.#member(list, String(at)));
        return UNKNOWN;
      }
      case "CatchClause": {
        const inner = new Scope(scope);
        if (node.param) this.#bind(node.param, UNKNOWN, inner);
        return this.#evaluate(node.body, inner);
      }
      case "ForStatement":
      case "ForInStatement":
      case "WhileStatement":
      case "DoWhileStatement":
      case "SwitchStatement":
        return this.#repeatedly(() => this.#skip(node, new Scope(scope)));
      case "ThisExpression":
      case "WithStatement":
      case "ImportExpression":
      case "ImportDeclaration":
        break;
      default:
        return this.#skip(node, scope);
    }
    this.calls.push({ ...OPAQUE_CALL });
    return UNKNOWN;
  }

  /** Finds the calls inside syntax that is not modelled. */
  #skip(node: AnyNode, scope: Scope): typeof UNKNOWN {
    for (const child of childNodes(node)) this.#expose(this.#evaluate(child, scope));
    return UNKNOWN;
  }

  /** Notes that code which is not modelled has a value: it may change an object, and call a function at any time. */
  #expose(value: unknown): typeof UNKNOWN {
    if (typeof value !== "object" || value === null || this.#exposed.has(value)) return UNKNOWN;
    this.#exposed.add(value);
    if (value instanceof Closure) this.#repeatedly(() => this.#expose(this.#invoke(value, [])));
    else for (const item of Object.values(value)) this.#expose(item);
    return UNKNOWN;
  }

  #repeatedly(run: () => unknown): typeof UNKNOWN {
    const wasInLoop = this.#inLoop;
    this.#inLoop = true;
    run();
    this.#inLoop = wasInLoop;
    return UNKNOWN;
  }

  #key(node: AnyNode, computed: boolean, scope: Scope): string | typeof UNKNOWN {
    const key = node.type === "Identifier" && !computed ? node.name : concat([this.#evaluate(node, scope)]);
    if (key !== UNKNOWN && key !== "tools" && BACK_DOORS.has(key)) this.calls.push({ ...OPAQUE_CALL });
    return key;
  }

  #member(object: unknown, key: string | typeof UNKNOWN): unknown {
    if (typeof object !== "object" || object === null) return UNKNOWN;
    if (object instanceof Closure || key === UNKNOWN) return this.#expose(object);
    if (!Object.hasOwn(object, key)) return UNKNOWN;
    if (key !== "length") this.#read.add(object);
    return (object as JsonObject)[key];
  }

  #bind(pattern: AnyNode, value: unknown, scope: Scope): typeof UNKNOWN {
    if (pattern.type === "Identifier") {
      scope.set(pattern.name, this.#reassigned.has(pattern.name) ? this.#expose(value) : value);
    } else if (pattern.type === "ArrayPattern" && pattern.elements.every((item) => item?.type !== "RestElement")) {
      for (const [at, item] of pattern.elements.entries()) {
        if (item) this.#bind(item, this.#member(Array.isArray(value) ? value : this.#expose(value), String(at)), scope);
      }
    } else {
      this.#expose(value);
      for (const name of patternNames(pattern)) scope.set(name, UNKNOWN);
      this.#skip(pattern, scope);
    }
    return UNKNOWN;
  }

  #invoke({ node, scope }: Closure, args: readonly unknown[]): unknown {
    const inner = new Scope(scope);
    const { params, body, generator }: FunctionNode = node;
    for (const [at, param] of params.entries()) this.#bind(param, at < args.length ? args[at] : UNKNOWN, inner);
    for (const extra of args.slice(params.length)) this.#expose(extra);
    return generator ? this.#repeatedly(() => this.#evaluate(body, inner)) : this.#evaluate(body, inner);
  }

  #call({ callee, arguments: given }: CallExpression, scope: Scope): unknown {
    const readArguments = (): unknown[] => given.map((argument) => this.#evaluate(argument, scope));
    if (callee.type !== "MemberExpression") {
      const target = this.#evaluate(callee, scope);
      // Printing a value does not change it.
      if (
        callee.type === "Identifier" &&
        callee.name === "text" &&
        !scope.has("text") &&
        !this.#reassigned.has("text")
      ) {
        return this.#expose(readArguments().filter((value) => !isKnown(value, new Set())));
      }
      const isPlain = target instanceof Closure && given.every(({ type }) => type !== "SpreadElement");
      return isPlain ? this.#invoke(target, readArguments()) : this.#expose([target, readArguments()]);
    }
    const owner = callee.object.type === "Identifier" ? callee.object.name : undefined;
    const object = owner === "tools" ? UNKNOWN : this.#evaluate(callee.object, scope);
    const method = this.#key(callee.property, callee.computed, scope);
    const args = readArguments();
    const [first] = args;
    if (owner === "tools") return this.#callTool(method, args.length === 0 ? {} : first);
    if (
      owner === "JSON" &&
      method === "stringify" &&
      args.length === 1 &&
      !scope.has(owner) &&
      isKnown(first, this.#read)
    ) {
      return JSON.stringify(first);
    }
    if (Array.isArray(object) && (method === "map" || method === "forEach") && first instanceof Closure) {
      if (first.node.params.length > 2) this.#expose(object);
      return object.map((_, at) => this.#invoke(first, [this.#member(object, String(at)), at]));
    }
    if (Array.isArray(object) && method === "join" && typeof first === "string" && isKnown(object, this.#read)) {
      return concat(object.flatMap((item, at) => (at === 0 ? [item ?? ""] : [first, item ?? ""])));
    }
    return this.#expose([object, args]);
  }

  #callTool(name: string | typeof UNKNOWN, given: unknown): typeof UNKNOWN {
    const tool = name === UNKNOWN ? undefined : name;
    // Waiting for more output from a command types nothing, whichever command it is and however often it is done.
    const isPoll =
      tool === "write_stdin" &&
      given !== UNKNOWN &&
      (this.#member(given, "chars") === "" || !("chars" in Object(given)));
    const args = isPoll
      ? Object.fromEntries(Object.entries(Object(given)).filter(([, value]) => isPrimitive(value)))
      : given;
    const isResolved = tool !== undefined && (isPoll || !this.#inLoop) && isKnown(args, this.#read);
    if (isPoll && typeof given === "object" && given !== null) this.#read.add(given);
    this.calls.push({ tool, args: isResolved ? toArgs(args) : undefined });
    return UNKNOWN;
  }
}

/** The tool calls that a code-mode script makes. */
export function readScriptCalls(source: string): Script {
  try {
    const options = { ecmaVersion: "latest", sourceType: "module", allowReturnOutsideFunction: true } as const;
    const { calls } = new ScriptReader(parse(source, options));
    return { calls, complete: calls.every(({ args }) => args !== undefined) };
  } catch {
    // A syntax error, or a script too long or too deeply nested to follow.
    return { calls: [{ ...OPAQUE_CALL }], complete: false };
  }
}
