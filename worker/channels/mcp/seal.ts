import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Id } from "./message.ts";

const TAG_LENGTH = 32;

function tagOf(key: string, purpose: string, value: string): string {
  return bytesToHex(hmac(sha256, utf8ToBytes(key), utf8ToBytes(`${purpose}:${value}`))).slice(0, TAG_LENGTH);
}

/**
 * A server hands out opaque values, such as cursors and session ids, that its client sends back unjudged.
 * A seal shows that a value is one that this server gave to this session, and not data in its place.
 */
export class Seal {
  readonly #keys: string[];
  readonly #key: string;

  /** The first secret seals. Any of them opens, so that changing keys ends no MCP session. */
  constructor(secrets: readonly string[], session: string, server: string) {
    this.#keys = secrets.map((secret) => JSON.stringify(["mcp", secret, session, server]));
    this.#key = this.#keys[0] ?? crypto.randomUUID();
  }

  close(value: string): string {
    return tagOf(this.#key, "seal", value) + value;
  }

  open(sealed: unknown): string | undefined {
    if (typeof sealed !== "string" || sealed.length < TAG_LENGTH) return undefined;
    const value = sealed.slice(TAG_LENGTH);
    const isTagged = (key: string): boolean => {
      const tag = tagOf(key, "seal", value);
      // Every character is compared, so the time taken tells nothing about the right tag.
      let difference = 0;
      for (let at = 0; at < TAG_LENGTH; at++) difference |= tag.charCodeAt(at) ^ sealed.charCodeAt(at);
      return difference === 0;
    };
    return this.#keys.some(isTagged) ? value : undefined;
  }

  /** The client chooses its own ids, so the server gets a digest of one that could hold text. */
  standIn(id: Id): Id {
    return typeof id === "number" ? id : tagOf(this.#key, "id", id);
  }
}
