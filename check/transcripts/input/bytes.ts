import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { InputError } from "../../../core/index.ts";
import { STANDARD_INPUT, type Input } from "./files.ts";

type Chunks = AsyncGenerator<Buffer, void>;

const MEGABYTE = 1024 * 1024;
const CHUNK_SIZE = 64 * 1024;
export const MAX_RECORD_SIZE = 256 * MEGABYTE;
export const TOO_LARGE = `a line or a JSON document is over the limit of ${MAX_RECORD_SIZE / MEGABYTE} MB`;
/** Past `FREE_EXPANSION`, compressed data may unpack to this many times its size. */
const MAX_EXPANSION = 500;
const FREE_EXPANSION = 64 * MEGABYTE;
/** One zstd block of four bytes can unpack to 128 KB, so little is fed in between checks of the size. */
const ZSTD_SLICE = 1024;

const SIGNATURE_LENGTH = 6;
/** The first bytes, in hex, of xz, bzip2, lz4, 7z and rar. */
const OTHER_COMPRESSION = /^(?:fd377a585a00|425a683\d3141|04224d18|377abcaf271c|526172211a07)/;
/** Office documents are zip files too, and Brotli has no signature, so these go by name. */
const ARCHIVE_NAME = /\.(?:zip|tar|tgz|tar\.\w+|(?:jsonl?|ndjson|log)\.(?:br|lz|lzma|z|zz|zlib|deflate|sz|snappy))$/i;

/** Memory that no read has used yet. Small files share it, since allocating a chunk costs more than reading one. */
let spare = Buffer.alloc(0);

/** Reading a file synchronously is several times faster than through a stream, and nothing else needs the thread. */
async function* readRaw({ file, isPipe }: Input): Chunks {
  if (isPipe) return yield* file === STANDARD_INPUT ? process.stdin : createReadStream(file);
  const descriptor = openSync(file, "r");
  try {
    for (;;) {
      if (spare.length < CHUNK_SIZE) spare = Buffer.allocUnsafe(4 * CHUNK_SIZE);
      const chunk = spare.subarray(0, readSync(descriptor, spare, 0, CHUNK_SIZE, null));
      if (chunk.length === 0) return;
      spare = spare.subarray(chunk.length);
      yield chunk;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Passes the chunks through the decoder that their first bytes call for. */
async function* bySignature(chunks: Chunks, decode: (signature: string, all: Chunks) => Chunks): Chunks {
  try {
    let head: Buffer = Buffer.alloc(0);
    for (let next; head.length < SIGNATURE_LENGTH && !(next = await chunks.next()).done; ) {
      head = head.length === 0 ? next.value : Buffer.concat([head, next.value]);
    }
    const all = (async function* (): Chunks {
      yield head;
      yield* chunks;
    })();
    yield* decode(head.toString("hex", 0, SIGNATURE_LENGTH), all);
  } finally {
    await chunks.return();
  }
}

async function* gunzip(chunks: Chunks): Chunks {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  // A failure anywhere in the pipeline is thrown by the stream that it returns.
  yield* pipeline(chunks, createGunzip({ chunkSize: CHUNK_SIZE }), () => {});
}

async function* unzstd(chunks: Chunks): Chunks {
  const { Decompress } = await import("fzstd");
  const unpacked: Buffer[] = [];
  const decoder = new Decompress((data) => unpacked.push(Buffer.from(data)));
  const push = (bytes: Buffer): Buffer[] => {
    try {
      decoder.push(bytes, bytes.length === 0);
    } catch {
      throw new InputError("the zstd data is damaged or cut off");
    }
    return unpacked.splice(0);
  };
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += ZSTD_SLICE) yield* push(chunk.subarray(at, at + ZSTD_SLICE));
  }
  yield* push(Buffer.alloc(0));
}

/** Windows PowerShell's `>` writes UTF-16. */
async function* fromUtf16(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding, { fatal: true });
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/**
 * A file's content as UTF-8, unpacked if it is compressed. Each chunk holds whole lines, except that the last may lack
 * its line end. `onBytes` is told the size of each read from the file.
 */
export async function* readLines(input: Input, onBytes?: (bytes: number) => void): Chunks {
  let packed = 0;
  const raw = (async function* (): Chunks {
    for await (const chunk of readRaw(input)) {
      packed += chunk.length;
      onBytes?.(chunk.length);
      yield chunk;
    }
  })();
  const unpacked = bySignature(raw, (signature, all) => {
    if (OTHER_COMPRESSION.test(signature) || ARCHIVE_NAME.test(input.file)) {
      throw new InputError(
        "this archive may hold transcripts, and only gzip and zstd files can be read. Unpack it first",
      );
    }
    if (signature.startsWith("1f8b")) return gunzip(all);
    return /^(?:28b52ffd|5.2a4d18)/.test(signature) ? unzstd(all) : all;
  });
  const text = bySignature(unpacked, (signature, all) => {
    if (/^(?:fffe0000[57]b|0000feff0000)/.test(signature))
      throw new InputError("this is UTF-32. Save it as UTF-8 first");
    if (/^(?:fffe|[57]b00)/.test(signature)) return fromUtf16(all, "utf-16le");
    return /^(?:feff|00[57]b00)/.test(signature) ? fromUtf16(all, "utf-16be") : all;
  });

  let size = 0;
  let partial: Buffer[] = [];
  let partialSize = 0;
  for await (const chunk of text) {
    size += chunk.length;
    if (size > FREE_EXPANSION && size > packed * MAX_EXPANSION) {
      throw new InputError(`it unpacks to over ${MAX_EXPANSION} times its size. If it is sound, unpack it first`);
    }
    const end = chunk.lastIndexOf(0x0a) + 1;
    if (end > 0) {
      // Only the line that straddles two chunks is copied.
      const start = partialSize > 0 ? chunk.indexOf(0x0a) + 1 : 0;
      if (start > 0) yield Buffer.concat([...partial, chunk.subarray(0, start)]);
      yield chunk.subarray(start, end);
      partial = [];
      partialSize = 0;
    }
    partial.push(chunk.subarray(end));
    partialSize += chunk.length - end;
    if (partialSize > MAX_RECORD_SIZE) throw new InputError(TOO_LARGE);
  }
  if (partialSize > 0) yield Buffer.concat(partial);
}
