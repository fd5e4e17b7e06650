/** A quick 32-bit hash. Anyone can forge a collision, so use it only where one makes a verdict stricter. */
export function quickHash(value: unknown): number {
  if (typeof value !== "object" || value === null) {
    const text = typeof value === "string" ? value : `\0${String(value as number)}`;
    let hash = text.length;
    for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
    return hash;
  }
  if (Array.isArray(value)) return value.reduce((hash: number, item) => mix(hash, quickHash(item)), 1);
  // A sum, so that the order of keys does not matter.
  let sum = 2;
  for (const [key, item] of Object.entries(value)) sum = (sum + mix(mix(quickHash(key), 3), quickHash(item))) | 0;
  return sum;
}

function mix(hash: number, part: number): number {
  const spread = Math.imul(hash ^ part, 0x9e3779b1);
  return spread ^ (spread >>> 15);
}
