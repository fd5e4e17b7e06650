// The least that any check must do: read a file, or each file of a folder, and parse every line.
import { isAscii } from "node:buffer";
import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";

const buffer = Buffer.allocUnsafe(96 * 1024);

function parseLines(file) {
  const descriptor = openSync(file, "r");
  let kept = 0;
  for (;;) {
    const size = kept + readSync(descriptor, buffer, kept, buffer.length - kept, null);
    if (size === kept) break;
    const whole = buffer.subarray(0, buffer.lastIndexOf(10, size - 1) + 1);
    const text = whole.toString(isAscii(whole) ? "latin1" : "utf8");
    for (let at = 0, end; (end = text.indexOf("\n", at)) >= 0; at = end + 1) JSON.parse(text.slice(at, end));
    kept = buffer.copy(buffer, 0, whole.length, size);
  }
  closeSync(descriptor);
}

const path = process.argv[2];
if (statSync(path).isDirectory()) for (const name of readdirSync(path)) parseLines(`${path}/${name}`);
else parseLines(path);
