import { CelScalar, celEnv, celFunc, isCelError, isCelList, isCelUint, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { isObject, type JsonObject } from "../json.ts";

type Node = ReturnType<typeof parse>["expr"];

export interface Expression {
  /** What it reads, each as a variable and the fields below it: `args.to` is `["args", "to"]`. */
  paths: readonly string[][];
  variables: ReadonlySet<string>;
  /** False if the expression is false for every call of this tool, whatever its other variables hold. */
  mayHoldFor(tool: string): boolean;
  /** Throws if it fails, or if it reads a variable that `bindings` lacks. */
  evaluate(bindings: JsonObject): unknown;
}

function host(url: string): string {
  const name = URL.parse(url)?.hostname ?? "";
  if (name === "") throw new Error("host() was not given a URL");
  return name.toLowerCase().replace(/\.$/, "");
}

const env = celEnv({ funcs: [...strings, celFunc("host", [CelScalar.STRING], CelScalar.STRING, host)] });

const TYPE_NAMES = new Set(["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"]);

/** The path that each name bound by a macro stands for, if any. In `args.to.all(x, ...)`, `x` stands for `args.to`. */
type Scope = ReadonlyMap<string, string[] | undefined>;

function stringConstant(node: Node | undefined): string | undefined {
  const constant = node?.exprKind.case === "constExpr" ? node.exprKind.value.constantKind : undefined;
  return constant?.case === "stringValue" ? constant.value : undefined;
}

/** The path that a node spells: `a.b`, `a["b"]`, `"b" in a`, or `a[0].b`, since a path enters lists by itself. */
function pathSpeltBy(node: Node | undefined, scope: Scope): string[] | undefined {
  const below = (holder: Node | undefined, ...fields: string[]): string[] | undefined =>
    pathSpeltBy(holder, scope)?.concat(fields);
  if (!node) return undefined;
  const { case: kind, value } = node.exprKind;
  if (kind === "identExpr") {
    return scope.has(value.name) || TYPE_NAMES.has(value.name) ? scope.get(value.name) : [value.name];
  }
  if (kind === "selectExpr") return below(value.operand, value.field);
  if (kind !== "callExpr") return undefined;
  const [left, right] = value.args;
  const [holder, key] = value.function === "@in" ? [right, left] : [left, right];
  const field = stringConstant(key);
  if (value.function === "_[_]" && key?.exprKind.case === "constExpr")
    return field ? below(holder, field) : below(holder);
  // Below the top level, the right side of `in` is more often a list than a mapping.
  return value.function === "@in" && field && holder?.exprKind.case === "identExpr" ? below(holder, field) : undefined;
}

/** Finds what an expression reads. Throws for a misspelt function, which CEL itself would report only in mid-session. */
function pathsReadBy(node: Node | undefined, scope: Scope): string[][] {
  const path = pathSpeltBy(node, scope);
  if (path) return [path];
  const inAll = (nodes: (Node | undefined)[], within = scope): string[][] =>
    nodes.flatMap((child) => pathsReadBy(child, within));
  if (!node) return [];
  const { case: kind, value } = node.exprKind;
  switch (kind) {
    case "selectExpr":
      return inAll([value.operand]);
    case "callExpr":
      if (/^[a-z]/i.test(value.function) && !env.funcs.find(value.function)) {
        throw new Error(`there is no function ${value.function}()`);
      }
      return inAll([value.target, ...value.args]);
    case "listExpr":
      return inAll(value.elements);
    case "structExpr":
      return inAll(
        value.entries.flatMap(({ keyKind: key, value }) => [key.case === "mapKey" ? key.value : undefined, value]),
      );
    case "comprehensionExpr": {
      const inner = new Map(scope)
        .set(value.iterVar, pathSpeltBy(value.iterRange, scope))
        .set(value.accuVar, undefined);
      return [...inAll([value.iterRange]), ...inAll([value.loopCondition, value.loopStep, value.result], inner)];
    }
    default:
      return [];
  }
}

/** Runs the parts of a condition that read only `tool`, and takes every other part to hold. */
function mayHold(node: Node, tool: string): boolean {
  if (pathsReadBy(node, new Map()).every(([name]) => name === "tool")) return plan(env, node)({ tool }) !== false;
  if (node.exprKind.case !== "callExpr") return true;
  const { function: operator, args } = node.exprKind.value;
  if (operator === "_&&_") return args.every((operand) => mayHold(operand, tool));
  return operator !== "_||_" || args.some((operand) => mayHold(operand, tool));
}

/** CEL reads an object with a `$typeName` key as a protobuf message, so an agent's objects go in as maps. */
function toCel(value: unknown): unknown {
  if (typeof value === "string") return value.normalize();
  if (Array.isArray(value)) return value.map(toCel);
  if (!isObject(value) || value instanceof Map) return value;
  const map = new Map<string, unknown>();
  for (const key in value) map.set(key.normalize(), toCel(value[key]));
  return map;
}

function fromCel(value: unknown): unknown {
  if (isCelList(value)) return Array.from(value, fromCel);
  return isCelUint(value) ? value.value : value;
}

/** Text is compared in NFC, so that "ä" is one value whether it was saved as one character or as two. */
export function compileCel(source: string): Expression {
  const { expr } = parse(source.normalize());
  const paths = pathsReadBy(expr, new Map());
  const variables = new Set(paths.map(([variable]) => variable as string));
  const run = plan(env, expr);
  return {
    paths,
    variables,
    mayHoldFor: (tool) => mayHold(expr, tool),
    evaluate(bindings) {
      const input: JsonObject = {};
      for (const name of variables) {
        // CEL's has() would take a missing variable for one that is empty.
        if (bindings[name] === undefined) throw new Error(`${name} is not known`);
        input[name] = toCel(bindings[name]);
      }
      const value = run(input as Parameters<typeof run>[0]);
      if (isCelError(value)) throw value;
      return fromCel(value);
    },
  };
}
