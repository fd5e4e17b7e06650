import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Id } from "./message.ts";

const TAG_LENGTH = 32;

/**
 * A server hands out opaque values, such as cursors and session ids, that its client sends back unjudged.
 * A seal shows that a value is one that this server gave to this session, and not data in its place.
 */
export class Seal {
  readonly #key: Uint8Array;

  constructor(secret: string, session: string, server: string) {
    this.#key = utf8ToBytes(JSON.stringify(["mcp", secret, session, server]));
  }

  close(value: string): string {
    return this.#tag("seal", value) + value;
  }

  open(sealed: unknown): string | undefined {
    if (typeof sealed !== "string") return undefined;
    const value = sealed.slice(TAG_LENGTH);
    // Tags of tags are compared, so the time taken tells nothing about the right one.
    return this.#tag("compare", this.close(value)) === this.#tag("compare", sealed) ? value : undefined;
  }

  /** The client chooses its own ids, so the server gets a digest of one that could hold text. */
  standIn(id: Id): Id {
    return typeof id === "number" ? id : this.#tag("id", id);
  }

  #tag(purpose: string, value: string): string {
    return bytesToHex(hmac(sha256, this.#key, utf8ToBytes(`${purpose}:${value}`))).slice(0, TAG_LENGTH);
  }
}
