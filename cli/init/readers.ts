import { listWords } from "../../check/suggest-legs.ts";
import { isObject } from "../../core/index.ts";
import { parseJson } from "../../core/json.ts";
import { unwrap } from "../../core/labels/emptiness.ts";

const MAX_DEPTH = 2;
const MAX_FIELDS = 200;
const RECORDS_SAMPLED = 10;
/** Stands in a path between a list and a field of its records. */
const IN_EACH = "[].";

const MAIL_ADDRESS = /^[^\s@]+@[^\s@]+\.[^\s@]+$/;
const FIELD_NAME = /^[a-z_][a-z_]{0,39}$/i;

/** Whose record it is, or whom it is shared with. */
const OWNER_WORDS = listWords(
  "customer owner buyer client requester patient guest subscriber shared reader participant",
);
/** The one address in a record. It may be its owner's, or only someone whom the record is about. */
const ADDRESS_WORDS = listWords("email mail address from sender user account contact");
/** A record with such a field is more than its owner has seen. */
const INTERNAL_WORDS = listWords(
  "internal private secret confidential note comment remark feedback score risk fraud flag cost margin staff",
);

/** The fields of a tool's results, by dotted path, and whether each has always held mail addresses. */
export type ResultFields = Map<string, boolean>;

/** A `readers` expression for a person to review. An unsure one is written as a comment, so that it has no effect. */
export interface SuggestedReaders {
  expression: string;
  isSure: boolean;
}

function* fieldsIn(value: unknown, path: string[]): Generator<[string, boolean]> {
  if (isObject(value) && path.length < MAX_DEPTH) {
    // A key that is not a plain name may be data, as in a map from customer to amount.
    for (const key in value) if (FIELD_NAME.test(key)) yield* fieldsIn(value[key], [...path, key]);
  } else if (path.length > 0) {
    const items = [value].flat();
    yield [
      path.join("."),
      items.length > 0 && items.every((item) => typeof item === "string" && MAIL_ADDRESS.test(item)),
    ];
  }
}

/** The list that a result is, or that it holds beside nothing but counts and flags, with its path. */
function findList(result: unknown): [path: string, records: unknown[]] | undefined {
  if (Array.isArray(result)) return ["result", result];
  const parts = Object.entries(isObject(result) ? result : {}).filter(
    ([, value]) => value !== null && typeof value !== "number" && typeof value !== "boolean",
  );
  const [key = "", records] = parts[0] ?? [];
  const isList = parts.length === 1 && FIELD_NAME.test(key) && Array.isArray(records) && records.every(isObject);
  return isList ? [`result.${key}`, records] : undefined;
}

/** Notes the fields of a result that is one record, or a list of them. */
export function noteResultFields(fields: ResultFields, content: unknown): void {
  const unwrapped = unwrap(content);
  const result = typeof unwrapped === "string" ? parseJson(unwrapped) : unwrapped;
  const [list, records] = findList(result) ?? [undefined, [result]];
  for (const [field, holdsAddresses] of records.slice(0, RECORDS_SAMPLED).flatMap((one) => [...fieldsIn(one, [])])) {
    const path = list ? `${list}${IN_EACH}${field}` : field;
    if (fields.size < MAX_FIELDS || fields.has(path)) fields.set(path, holdsAddresses && (fields.get(path) ?? true));
  }
}

/** Each reader may read the whole result, so a list has one only if all of its records are that person's. */
function toExpression(path: string): string {
  const [list, field] = path.split(IN_EACH);
  if (field === undefined) return `result.${path}`;
  const first = `${list}[0].${field}`;
  return `${list}.all(record, record.${field} == ${first}) ? [${first}] : []`;
}

export function suggestReaders(fields: ResultFields): SuggestedReaders | undefined {
  const fieldWords = (path: string): string[] => listWords(path.split(IN_EACH).at(-1) ?? path);
  const having = (paths: string[], words: string[]): string[] =>
    paths.filter((path) => fieldWords(path).some((word) => words.includes(word)));
  const addresses = [...fields].flatMap(([path, holdsAddresses]) => (holdsAddresses ? path : []));
  const owners = having(addresses, OWNER_WORDS);
  const plain = addresses.filter((path) => fieldWords(path).every((word) => ADDRESS_WORDS.includes(word)));
  const candidates = owners.length > 0 ? owners : plain;
  const [first] = candidates;
  if (first === undefined) return undefined;
  const isInternal = listWords([...fields.keys()].join(" ")).some((word) => INTERNAL_WORDS.includes(word));
  return { expression: toExpression(first), isSure: candidates.length === 1 && !isInternal };
}
