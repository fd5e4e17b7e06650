// The values and scopes with which code-mode.ts follows a script.
import type { AnyNode, Function as FunctionNode } from "acorn";
import { isObject } from "../../json.ts";

const MAX_ITEMS = 10_000;
const MAX_TEXT_LENGTH = 4 * 1024 * 1024;

/** A value that is known only when the script runs. */
export const UNKNOWN = Symbol("unknown");

/** A function of the script, with the variables that it can see. */
export class Closure {
  readonly node: FunctionNode;
  readonly scope: Scope;

  constructor(node: FunctionNode, scope: Scope) {
    this.node = node;
    this.scope = scope;
  }
}

export class Scope {
  readonly #parent: Scope | undefined;
  readonly #values = new Map<string, unknown>();

  /** What `statements` declare hides the parent's variables from the start of the block, as it does in JavaScript. */
  constructor(parent?: Scope, statements: readonly AnyNode[] = []) {
    this.#parent = parent;
    for (const statement of statements) {
      if (statement.type === "FunctionDeclaration" && statement.id)
        this.set(statement.id.name, new Closure(statement, this));
      else if (statement.type === "VariableDeclaration")
        for (const name of patternNames(statement)) this.set(name, UNKNOWN);
    }
  }

  set(name: string, value: unknown): void {
    this.#values.set(name, value);
  }

  has(name: string): boolean {
    return this.#values.has(name) || this.#parent?.has(name) === true;
  }

  get(name: string): unknown {
    if (this.#values.has(name)) return this.#values.get(name);
    return this.#parent ? this.#parent.get(name) : UNKNOWN;
  }

  getOwn(name: string): unknown {
    return this.#values.get(name);
  }
}

const isNode = (value: unknown): value is AnyNode => isObject(value) && typeof value.type === "string";

export function childNodes(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const value of Object.values(node)) {
    if (isNode(value)) children.push(value);
    else if (Array.isArray(value)) for (const item of value) if (isNode(item)) children.push(item);
  }
  return children;
}

/** The variables that a declaration, a parameter or the left side of an assignment names. */
export function patternNames(node: AnyNode): string[] {
  if (node.type === "Identifier") return [node.name];
  if (node.type === "VariableDeclarator") return patternNames(node.id);
  if (node.type === "Property") return patternNames(node.value);
  if (node.type === "AssignmentPattern") return patternNames(node.left);
  if (node.type === "MemberExpression") return patternNames(node.object);
  return childNodes(node).flatMap(patternNames);
}

export function isPrimitive(value: unknown): boolean {
  return value === null || typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

/** Whether a value is plain JSON throughout. If so, each object and list in it is added to `read`. */
export function isKnown(value: unknown, read: Set<object>): boolean {
  // Counted, since a few lines can build a list that holds another list a billion times over.
  const todo = [value];
  for (const item of todo) {
    if (isPrimitive(item)) continue;
    if (typeof item !== "object" || item === null || item instanceof Closure || todo.length > MAX_ITEMS) return false;
    todo.push(...Object.values(item));
  }
  for (const item of todo) if (typeof item === "object" && item !== null) read.add(item);
  return true;
}

export function concat(parts: readonly unknown[]): string | typeof UNKNOWN {
  if (!parts.every(isPrimitive)) return UNKNOWN;
  const texts = parts.map(String);
  return texts.reduce((length, text) => length + text.length, 0) > MAX_TEXT_LENGTH ? UNKNOWN : texts.join("");
}

/** The variables that are assigned somewhere, whole or in part, and so have no one value. */
export function findReassigned(node: AnyNode, found = new Set<string>()): Set<string> {
  const target = findTarget(node);
  if (target) for (const name of patternNames(target)) found.add(name);
  for (const child of childNodes(node)) findReassigned(child, found);
  return found;
}

function findTarget(node: AnyNode): AnyNode | undefined {
  if (node.type === "AssignmentExpression" || node.type === "ForInStatement") return node.left;
  if (node.type === "ForOfStatement" && node.left.type !== "VariableDeclaration") return node.left;
  if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "delete"))
    return node.argument;
  return node.type === "VariableDeclaration" && node.kind === "var" ? node : undefined;
}
