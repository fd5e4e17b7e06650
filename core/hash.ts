/** A quick 32-bit hash. Anyone can forge a collision, so use it only where one makes a verdict stricter. */
export function quickHash(value: unknown): number {
  if (typeof value !== "object" || value === null)
    return quickHashText(typeof value === "string" ? value : `\0${String(value as number)}`);
  if (Array.isArray(value)) return value.reduce((hash: number, item) => mix(hash, quickHash(item)), 1);
  // A sum, so that the order of keys does not matter.
  let sum = 2;
  for (const key in value) sum = (sum + mix(mix(quickHashText(key), 3), quickHash(value[key as never]))) | 0;
  return sum;
}

/** The `quickHash` of a text, or of a slice of it. */
export function quickHashText(text: string, start = 0, end = text.length): number {
  let hash = end - start;
  for (let index = start; index < end; index++) hash = mix(hash, text.charCodeAt(index));
  return hash;
}

function mix(hash: number, part: number): number {
  const spread = Math.imul(hash ^ part, 0x9e3779b1);
  return spread ^ (spread >>> 15);
}
