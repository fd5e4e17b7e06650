const DIGEST_BYTES = 12;
/** Over all sessions. It is about a million tokens, and a small part of a Worker's memory. */
const MAX_KEPT_CHARACTERS = 4_000_000;
/** What keeping a text and its digest costs, besides the text's own characters. */
const ENTRY_CHARACTERS = 64;

interface Digested {
  texts: string[];
  digests: string[];
  characters: number;
}

const encoder = new TextEncoder();
/** The texts of each session's latest request, least recent first. */
const latest = new Map<string, Digested>();
let keptCharacters = 0;

export async function shortDigest(text: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", encoder.encode(text)), 0, DIGEST_BYTES).toHex();
}

function forget(session: string): void {
  keptCharacters -= latest.get(session)?.characters ?? 0;
  latest.delete(session);
}

function keep(session: string, texts: string[], digests: string[]): void {
  forget(session);
  const characters = texts.reduce((sum, { length }) => sum + length + ENTRY_CHARACTERS, ENTRY_CHARACTERS);
  if (characters > MAX_KEPT_CHARACTERS) return;
  latest.set(session, { texts, digests, characters });
  keptCharacters += characters;
  for (const oldest of latest.keys()) {
    if (keptCharacters <= MAX_KEPT_CHARACTERS) return;
    forget(oldest);
  }
}

/**
 * The digest of each text, or "" for an empty one. A request mostly repeats the one before it, and comparing a text
 * with the one that stood in its place is far quicker than digesting it again.
 */
export async function digestHistory(session: string, texts: string[]): Promise<string[]> {
  const before = latest.get(session);
  const digests: string[] = [];
  for (const [nth, text] of texts.entries()) {
    const known = before?.texts[nth] === text ? before.digests[nth] : undefined;
    digests.push(known ?? (text && (await shortDigest(text))));
  }
  keep(session, texts, digests);
  return digests;
}
