import { spawn, type ChildProcess } from "node:child_process";
import { createHash } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { realpathSync, rmSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { InputError } from "../../core/errors.ts";

// Two runtimes on one data folder would each hold their own idea of a session's legs.

/** Its input closes when this process dies, however it dies. */
const WATCHDOG = 'process.stdin.resume().on("close", () => process.kill(Number(process.argv[1]), "SIGKILL"))';

function watch(workerd: ChildProcess): void {
  const watchdog = spawn(process.execPath, ["-e", WATCHDOG, String(workerd.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
  });
  workerd.once("exit", () => watchdog.kill("SIGKILL"));
}

// Miniflare does not tell which process it starts, and that process outlives a parent that is killed outright.
subscribe("child_process", (message) => {
  const child = (message as { process: ChildProcess }).process;
  child.once("spawn", () => basename(child.spawnfile).startsWith("workerd") && watch(child));
});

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
