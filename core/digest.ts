import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { canonicalJson } from "./json.ts";

const encoder = new TextEncoder();

/** SHA-256 in hex, or its first `bytes`. */
export function digestOfText(text: string, bytes?: number): string {
  return bytesToHex(sha256(encoder.encode(text)).slice(0, bytes));
}

/** SHA-256 of a JSON value, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return digestOfText(canonicalJson(value));
}
