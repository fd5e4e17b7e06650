/** `normalize` is slow even where it changes nothing, and it changes nothing below the first combining mark. */
export function toNfc(text: string): string {
  return /[^\0-\u02ff]/.test(text) ? text.normalize() : text;
}
