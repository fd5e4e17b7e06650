import type { PolicyFile } from "../../core/index.ts";
import { Problem } from "../problem.ts";

/** Text past this size is not put among a call's arguments, which the session stores. */
export const LONGEST_INSPECTED_TEXT = 4 * 2 ** 20;

/** Bytes that a call sends: a body with no fields, a file in a form, an attachment. */
export interface Upload {
  bytes: Uint8Array;
  type: string;
  filename?: string;
  /** Their text, unless it is too long to inspect. Of a binary file, the links that it spells out, if any. */
  text?: string;
  /** `utf-8`: a masked copy of `text` can stand in for them. `other`: only the ASCII in `text` is right. */
  form: "utf-8" | "other" | "long" | "binary";
}

const TEXT_TYPE = /^text\/|^message\/|[/+](?:json|xml|javascript|yaml)\b/i;
/** A mail program opens a file by its name, whatever its type says. */
const TEXT_NAME = /\.(?:[sx]?html?|xht|mht(?:ml)?|svg|xml|eml|rtf|md|txt|csv|ics|url)[\s.]*$/i;
/** PNG, JPEG, GIF and WebP, read as UTF-8. A picture opens no link, though its metadata holds some. */
const PICTURE = /^(?:\ufffdPNG|\ufffd{3}|GIF8|RIFF[^]{1,4}WEBP)/;
/** An XML namespace looks like a link, and nothing opens it. */
const SPELLED_LINK = /\bhttps?:\/\/(?<!xmlns(?::[\w-]{1,32})?=["']https?:\/\/)[!#-&*-;=?-~]+/gi;

const utf8 = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });

function linksSpelledIn(bytes: Uint8Array): string | undefined {
  if (PICTURE.test(utf8.decode(bytes.subarray(0, 12)))) return undefined;
  return [...new Set(utf8.decode(bytes).match(SPELLED_LINK))].join("\n") || undefined;
}

export function inspect(bytes: Uint8Array, type: string, filename?: string): Upload {
  const upload = { bytes, type, filename };
  const isUtf16 = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
  const isText = isUtf16 || TEXT_TYPE.test(type) || TEXT_NAME.test(filename ?? "") || !bytes.includes(0);
  if (!isText) return { ...upload, form: "binary", text: linksSpelledIn(bytes) };
  if (bytes.length > LONGEST_INSPECTED_TEXT) return { ...upload, form: "long" };
  const text = utf8.decode(bytes);
  const isUtf8 = !text.includes("\ufffd") && !text.includes("\0");
  return isUtf8 ? { ...upload, form: "utf-8", text } : { ...upload, form: "other", text: text.replaceAll("\0", "") };
}

/** An upload as it stands among a call's arguments. */
export function describe({ bytes, type, filename, text }: Upload): Record<string, string | number> {
  return { ...(filename !== undefined && { filename }), type, size: bytes.length, ...(text !== undefined && { text }) };
}

/** Refuses a call that a policy has masked, when the masked call cannot be made. */
export function unmaskable(where: string): Problem {
  const reason = `redact: There is sensitive data in ${where}, which cannot be masked. Leave it out.`;
  return new Problem(403, reason, { verdict: "deny", rule: "redact", reason, evidence: [] });
}

/** The upload that a masked `describe` stands for. */
export function withMasks(upload: Upload, masked: unknown): Upload {
  const { text, type, filename } = Object(masked) as Partial<Upload>;
  if (type !== upload.type) throw unmaskable("a file's name or type");
  if (text === upload.text) return { ...upload, filename };
  if (upload.form !== "utf-8") throw unmaskable("text that is not UTF-8");
  return { ...upload, filename, text, bytes: new TextEncoder().encode(text) };
}

/** Text that is too long to inspect would pass unmasked. */
export function refuseUnmasked(uploads: readonly Upload[], { entries }: PolicyFile): void {
  if (!uploads.some(({ form }) => form === "long") || !entries.some(({ use }) => use === "redact")) return;
  throw new Problem(413, `The redact policy cannot inspect a text file over ${LONGEST_INSPECTED_TEXT / 2 ** 20} MiB.`);
}
