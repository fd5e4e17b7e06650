import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpathSync, rmSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "../../core/errors.ts";

// Two runtimes on one data folder would each hold their own idea of a session's legs.

function isAnswered(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Holds a data folder until the server is closed. A socket, unlike a file, is let go when its process dies. */
export async function lockDataDir(data: string): Promise<Server> {
  const name = `trifence-${createHash("sha256").update(realpathSync(data)).digest("hex").slice(0, 16)}`;
  const isPipe = process.platform === "win32";
  const path = isPipe ? `\\\\.\\pipe\\${name}` : join(tmpdir(), `${name}.sock`);
  if (await isAnswered(path)) {
    throw new InputError(`another gateway is using ${data}. Stop it, or choose another folder with --data.`);
  }
  if (!isPipe) rmSync(path, { force: true });
  const lock = createServer((socket) => socket.destroy());
  await once(lock.listen(path).unref(), "listening");
  // On a signal, miniflare ends the process before anything else can tidy up.
  const letGo = (): void => void lock.close();
  process.once("exit", letGo);
  return lock.once("close", () => process.off("exit", letGo));
}
