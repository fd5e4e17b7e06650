import { Evaluator, Lexer, Parser, data, type Expr } from "@actions/expressions";
import {
  Binary,
  ContextAccess,
  FunctionCall,
  Grouping,
  IndexAccess,
  Literal,
  Logical,
  Unary,
} from "@actions/expressions/ast";
import type { Token } from "@actions/expressions/lexer";
import { truthy } from "@actions/expressions/result";

/** It depends on something that the file does not show, such as the words of a comment. */
export const UNKNOWN = Symbol("unknown");
/** It comes from a check of the person's access, so it turns an outsider away whichever way it is tested. */
export const REFUSES = Symbol("refuses");

/** The name of an outsider, or of their fork. It is on no list of people, even one that the file does not show. */
export class OutsiderName extends data.StringData {}

export type Value = data.ExpressionData | typeof UNKNOWN | typeof REFUSES;

/** Gives the value at a path such as `github.event.action`, in lower case. `*` stands for any index. */
export type LookUp = (path: string) => Value;

const STANDING = /\.outputs\.(?:is[_-]?)?(?:(?:team|org)[_-]?)?(?:member|collaborator|maintainer|trusted)$/;

const CONTEXTS = "github env vars job jobs steps runner secrets strategy matrix needs inputs".split(" ");
const STATUS_FUNCTIONS = ["always", "success", "failure", "cancelled", "hashfiles"].map((name) => ({
  name,
  minArgs: 0,
  maxArgs: 255,
}));

export const toData = (value: string | boolean | null | []): data.ExpressionData => data.reviver("", value);

const FALSE = new data.BooleanData(false);
const isKnown = (value: Value): value is data.ExpressionData => typeof value !== "symbol";

/** Runs an operator or a function on known values, with GitHub's own evaluator. */
function compute(args: Value[], token: Token, build: (literals: Expr[]) => Expr): Value {
  if (args.includes(REFUSES)) return REFUSES;
  if (!args.every(isKnown)) return UNKNOWN;
  try {
    return new Evaluator(build(args.map((arg) => new Literal(arg, token))), new data.Dictionary()).evaluate();
  } catch {
    return UNKNOWN;
  }
}

function findPath(node: Expr): string | undefined {
  if (node instanceof ContextAccess) return node.name.lexeme.toLowerCase();
  if (node instanceof Grouping) return findPath(node.group);
  if (!(node instanceof IndexAccess)) return undefined;
  const parent = findPath(node.expr);
  const key = node.index instanceof Literal ? node.index.literal.coerceString().toLowerCase() : "*";
  return parent && `${parent}.${key}`;
}

function evaluateLogical({ operator, args }: Logical, lookUp: LookUp): Value {
  const isAnd = operator.lexeme === "&&";
  const values: Value[] = [];
  for (const operand of args) {
    const value = evaluateNode(operand, lookUp);
    if (isKnown(value) && truthy(value) !== isAnd) return value;
    values.push(value);
  }
  // A check of access that fails decides an `&&`, and leaves an `||` to its other operands.
  if (isAnd && values.includes(REFUSES)) return REFUSES;
  if (values.includes(UNKNOWN)) return UNKNOWN;
  return values.includes(REFUSES) ? REFUSES : (values.at(-1) ?? UNKNOWN);
}

function evaluateCall({ functionName }: FunctionCall, args: Value[]): Value {
  const name = functionName.lexeme.toLowerCase();
  if (name === "contains" && args[0] === UNKNOWN && args[1] instanceof OutsiderName) return FALSE;
  if (name === "case") {
    const at = args.findIndex((arg, index) => index % 2 === 0 && (!isKnown(arg) || truthy(arg)));
    if (at < 0 || at === args.length - 1) return args.at(-1) ?? UNKNOWN;
    return isKnown(args[at] ?? UNKNOWN) ? (args[at + 1] ?? UNKNOWN) : UNKNOWN;
  }
  const value = compute(args, functionName, (literals) => new FunctionCall(functionName, literals));
  // A name is often wrapped in commas before it is looked for in a list.
  const keepsName = name === "format" && isKnown(value) && args.some((arg) => arg instanceof OutsiderName);
  return keepsName ? new OutsiderName(value.coerceString()) : value;
}

function evaluateNode(node: Expr, lookUp: LookUp): Value {
  const evaluateAll = (nodes: Expr[]): Value[] => nodes.map((child) => evaluateNode(child, lookUp));
  if (node instanceof Literal) return node.literal;
  if (node instanceof Grouping) return evaluateNode(node.group, lookUp);
  if (node instanceof Logical) return evaluateLogical(node, lookUp);
  if (node instanceof FunctionCall) return evaluateCall(node, evaluateAll(node.args));
  if (node instanceof Unary) {
    return compute(evaluateAll([node.expr]), node.operator, ([operand]) => new Unary(node.operator, operand as Expr));
  }
  if (node instanceof Binary) {
    const { operator } = node;
    const sides = evaluateAll([node.left, node.right]);
    // A check that says by its name who the person is can also be used to pick outsiders alone.
    const isStanding = sides[0] === REFUSES && STANDING.test(findPath(node.left) ?? "");
    if (isStanding && node.right instanceof Literal && /^(?:true|false)$/.test(node.right.literal.coerceString())) {
      sides[0] = toData("false");
    }
    const isStranger = sides.includes(UNKNOWN) && sides.some((side) => side instanceof OutsiderName);
    if (isStranger) return new data.BooleanData(operator.lexeme === "!=");
    return compute(sides, operator, ([left, right]) => new Binary(left as Expr, operator, right as Expr));
  }
  const path = findPath(node);
  if (path !== undefined) return lookUp(path);
  return node instanceof IndexAccess && evaluateNode(node.expr, lookUp) === REFUSES ? REFUSES : UNKNOWN;
}

/** Evaluates the conditions of one workflow, and parses each only once. */
export class Expressions {
  readonly #parsed = new Map<string, Expr | undefined>();

  /** Any text around a `${{ }}`, even a line end, makes the whole a string, which GitHub takes as true, so that is `UNKNOWN` too. */
  evaluate(written: string, lookUp: LookUp): Value {
    if (!this.#parsed.has(written)) this.#parsed.set(written, parse(written));
    const tree = this.#parsed.get(written);
    return tree ? evaluateNode(tree, lookUp) : UNKNOWN;
  }

  mayHold(condition: string, lookUp: LookUp): boolean {
    const value = this.evaluate(condition, lookUp);
    return value === UNKNOWN || (value !== REFUSES && truthy(value));
  }
}

function parse(written: string): Expr | undefined {
  const source = /^\$\{\{(.*)\}\}$/s.exec(written)?.[1] ?? written;
  try {
    return new Parser(new Lexer(source).lex().tokens, CONTEXTS, STATUS_FUNCTIONS).parse();
  } catch {
    return undefined;
  }
}
