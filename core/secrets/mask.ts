import { isObject, mapEntries, pathsBelow } from "../json.ts";
import { DETECTORS, findNext, type Detector, type SensitiveKind } from "./detectors.ts";
import { isTemplate } from "./literals.ts";
import { isCredentialName } from "./names.ts";

export const MIN_SENSITIVE_LENGTH = 9;

export const formatMask = (kind: SensitiveKind): string => `[redacted ${kind}]`;

/** Whether a JSON field holds a credential. A short `token` is more often a word or a currency's symbol. */
function isSecretField(key: string, value: unknown): value is string {
  if (typeof value !== "string" || value === "") return false;
  return (isCredentialName(key) || (/^token$/i.test(key) && /^\S{16}/.test(value))) && !isTemplate(value);
}

function maskWith(detector: Detector, text: string, found: Set<SensitiveKind>): string {
  let masked = "";
  let done = 0;
  for (let next = findNext(detector, text, 0); next; next = findNext(detector, text, done)) {
    masked += text.slice(done, next.start) + formatMask(detector.kind);
    done = next.start + next.value.length;
    found.add(detector.kind);
  }
  return masked + text.slice(done);
}

/** Gives `value` with everything sensitive masked, except at the paths in `keep`. Adds the kinds it masked to `found`. */
export type Masker = (value: unknown, found: Set<SensitiveKind>, keep?: readonly (readonly string[])[]) => unknown;

export function compileMasker(kinds: readonly SensitiveKind[]): Masker {
  const detectors = DETECTORS.filter(({ kind }) => kinds.includes(kind));
  const masksSecrets = kinds.includes("secret");

  function maskText(text: string, found: Set<SensitiveKind>): string {
    if (text.length < MIN_SENSITIVE_LENGTH) return text;
    for (const detector of detectors) text = maskWith(detector, text, found);
    return text;
  }

  return function mask(value, found, keep = []): unknown {
    if (keep.some((path) => path.length === 0)) return value;
    if (typeof value === "string") return maskText(value, found);
    if (typeof value === "number") {
      const masked = maskText(String(value), found);
      return masked === String(value) ? value : masked;
    }
    if (Array.isArray(value)) return value.map((item) => mask(item, found, keep));
    if (!isObject(value)) return value;
    return mapEntries(value, (key, item) => {
      const below = keep.length > 0 ? pathsBelow(keep, key) : keep;
      if (below.length > 0 || !masksSecrets || !isSecretField(key, item))
        return [maskText(key, found), mask(item, found, below)];
      found.add("secret");
      return [key, formatMask("secret")];
    });
  };
}
