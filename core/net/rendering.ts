import { decodeHTML } from "entities/decode";
import { toNfc } from "../unicode.ts";

const ATTRIBUTE = /=\s*(?:"([^"]*)"|'([^']*)')/g;
/** Slack writes a link as `<address|text>`. */
const CHAT_LINK_TEXT = /\|[\p{L}\p{N} ]{1,100}>/gu;
const CSS_ESCAPE = /\\([\da-f]{1,6})\s?/gi;
const STARTS_AS_URL = /^ *(?:[a-z][a-z\d+.-]{0,30}:|[/\\]{2})/i;

/** Browsers drop tabs and line breaks from the URL in an attribute, and read on past spaces and quotes. */
function joinAttribute(whole: string, doubleQuoted?: string, singleQuoted?: string): string {
  const value = decodeHTML(doubleQuoted ?? singleQuoted ?? "").replaceAll(/[\t\r\n]/g, "");
  // A stray quote may have made this match swallow real attributes, so its text is kept either way.
  const url = STARTS_AS_URL.test(value) ? value.trim().replaceAll(/[ "<>]/g, encodeURIComponent) : value;
  return url === (doubleQuoted ?? singleQuoted) ? whole : `${whole} "${url}"`;
}

function appendDecodedCss(text: string): string {
  if (!text.includes("\\") || !/style/i.test(text)) return text;
  const decoded = text.replaceAll(CSS_ESCAPE, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  return `${text} ${decoded}`;
}

/** Undoes the escapes and invisible characters that an HTML or Markdown renderer would ignore in a link. */
export function renderLinks(text: string): string {
  const markup = text.includes("<") ? text.replaceAll(ATTRIBUTE, joinAttribute).replaceAll(CHAT_LINK_TEXT, ">") : text;
  return appendDecodedCss(toNfc(decodeHTML(markup)))
    .replaceAll(/\\(?=[:/.])|[\u00ad\u200b-\u200d\u2060\ufeff]/g, "")
    .replaceAll(/[\u3002\uff0e\uff61](?=[a-z]{2})/gi, ".");
}
