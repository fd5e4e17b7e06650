import { CelScalar, celEnv, celFunc, isCelError, isCelUint, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { isObject, type JsonObject } from "../json.ts";

type Node = ReturnType<typeof parse>["expr"];

export interface Expression {
  /** The variables that it reads. */
  variables: ReadonlySet<string>;
  /** It is false for every other tool, whatever else it says. */
  onlyTool: string | undefined;
  evaluate(bindings: JsonObject): unknown;
}

function host(url: string): string {
  const name = URL.canParse(url) ? new URL(url).hostname : "";
  if (name === "") throw new Error("host() was not given a URL");
  return name.toLowerCase().replace(/\.$/, "");
}

const env = celEnv({ funcs: [...strings, celFunc("host", [CelScalar.STRING], CelScalar.STRING, host)] });

const TYPE_NAMES = new Set(["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"]);

function childrenOf({ exprKind }: Node): (Node | undefined)[] {
  switch (exprKind.case) {
    case "selectExpr":
      return [exprKind.value.operand];
    case "callExpr":
      return [exprKind.value.target, ...exprKind.value.args];
    case "listExpr":
      return exprKind.value.elements;
    case "structExpr":
      return exprKind.value.entries.flatMap(({ keyKind, value }) => [
        keyKind.case === "mapKey" ? keyKind.value : undefined,
        value,
      ]);
    case "comprehensionExpr":
      return [exprKind.value.iterRange, exprKind.value.loopCondition, exprKind.value.loopStep, exprKind.value.result];
    default:
      return [];
  }
}

/** Finds the free variables, and a misspelt function, which CEL itself would report only in mid-session. */
function freeVariables(node: Node, bound: string[]): string[] {
  const { case: kind, value } = node.exprKind;
  if (kind === "identExpr") return bound.includes(value.name) || TYPE_NAMES.has(value.name) ? [] : [value.name];
  if (kind === "callExpr" && /^[a-z]/i.test(value.function) && !env.funcs.find(value.function)) {
    throw new Error(`there is no function ${value.function}()`);
  }
  const inner = kind === "comprehensionExpr" ? [...bound, value.iterVar, value.accuVar] : bound;
  return childrenOf(node).flatMap((child) => (child ? freeVariables(child, inner) : []));
}

/** The name in a `tool == "name"` that the whole expression depends on. */
function onlyToolOf({ exprKind }: Node): string | undefined {
  if (exprKind.case !== "callExpr") return undefined;
  const { function: operator, args } = exprKind.value;
  if (operator === "_&&_") return args.map(onlyToolOf).find((tool) => tool !== undefined);
  const [left, right] = args.map((arg) => arg.exprKind);
  if (operator !== "_==_" || left?.case !== "identExpr" || left.value.name !== "tool") return undefined;
  const constant = right?.case === "constExpr" ? right.value.constantKind : undefined;
  return constant?.case === "stringValue" ? constant.value : undefined;
}

/** CEL reads an object with a `$typeName` key as a protobuf message, so an agent's objects go in as maps. */
function toCel(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toCel);
  if (!isObject(value) || value instanceof Map) return value;
  const map = new Map<string, unknown>();
  for (const key in value) map.set(key, toCel(value[key]));
  return map;
}

export function compileCel(source: string): Expression {
  const { expr } = parse(source);
  const variables = new Set(freeVariables(expr, []));
  const run = plan(env, expr);
  return {
    variables,
    onlyTool: onlyToolOf(expr),
    evaluate(bindings) {
      const input: JsonObject = {};
      for (const name of variables) input[name] = toCel(bindings[name]);
      const value = run(input as Parameters<typeof run>[0]);
      if (isCelError(value)) throw value;
      return isCelUint(value) ? value.value : value;
    },
  };
}
