// The data folder holds a local gateway's keys, sessions and outbox, and the hooks' records.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { InputError } from "../core/errors.ts";
import { findProject } from "./checkout.ts";

export const DATA_DIR_NAME = ".trifence";
const LOCAL_URL = /^http:\/\/127\.0\.0\.1:\d+$/;

/** What `serve` leaves in its data folder for the commands that talk to it. */
export interface GatewayRecord {
  /** Where it last listened. */
  url?: string;
  /** The process that last ran it. */
  pid?: number;
  /** The policy file that it last ran with, so that a hook starts it with the same one. */
  policy?: string;
  operatorKey?: string;
  harnessKey?: string;
}

export const recordPath = (data: string): string => join(data, "gateway.json");

/** 32-bit FNV-1a. Loading node:crypto would slow every hook, and this need only tell a user's projects apart. */
function hashPath(path: string): string {
  let hash = 0x811c9dc5;
  for (const byte of Buffer.from(path)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** A project's data folder. It is outside the workspace, where an agent's `grep -r` does not reach the keys. */
export function homeDataDir(project: string, home = homedir()): string {
  return join(home, DATA_DIR_NAME, "projects", `${basename(project).slice(0, 40)}-${hashPath(project)}`);
}

/**
 * The data folder of the project in `folder`. A `.trifence` in the workspace counts only until a gateway has run from
 * the home folder, so that a branch which brings one cannot choose the hooks' gateway.
 */
export function findDataDir(folder = "."): string {
  const project = findProject(folder);
  const [inWorkspace, inHome] = [join(project, DATA_DIR_NAME), homeDataDir(project)];
  if (existsSync(recordPath(inHome))) return inHome;
  // The hooks of a deployed gateway leave only their own records.
  return existsSync(recordPath(inWorkspace)) || existsSync(join(inWorkspace, "hooks")) ? inWorkspace : inHome;
}

/** A connection to the gateway of a record, if it still runs. Its port alone may belong to another by now. */
export async function probeGateway({ url, pid }: GatewayRecord): Promise<Socket | undefined> {
  if (url === undefined || (pid !== undefined && !isAlive(pid))) return undefined;
  const { hostname, port } = new URL(url);
  const socket = process.getBuiltinModule("node:net").connect(Number(port), hostname);
  return new Promise((resolve) => {
    socket.on("connect", () => resolve(socket)).on("error", () => resolve(undefined));
  });
}

/** Whether the gateway that last ran from a data folder still does. */
export async function isRunning(data: string): Promise<boolean> {
  const socket = await probeGateway(readGatewayRecord(data));
  socket?.destroy();
  return socket !== undefined;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Empty if no gateway has run there. */
export function readGatewayRecord(data: string): GatewayRecord {
  try {
    const record = JSON.parse(readFileSync(recordPath(data), "utf8")) as GatewayRecord;
    // A cloned repository can bring a record, which must not send prompts and results to another machine.
    if (record.url !== undefined && !LOCAL_URL.test(record.url)) throw new Error("The address is not local.");
    return record;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return {};
    // A parser's message quotes the file, which holds keys.
    const fault = code ? `cannot be read (${code})` : 'is damaged. Delete it, and "trifence serve" makes new keys';
    throw new InputError(`${recordPath(data)} ${fault}.`);
  }
}

export function writeGatewayRecord(data: string, record: GatewayRecord): void {
  const path = recordPath(data);
  writeFileSync(`${path}.new`, `${JSON.stringify(record, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

/** A folder that was there already may hold other things, so only a new one is hidden from git as a whole. */
export function makeDataDir(data: string): void {
  const isNew = mkdirSync(data, { recursive: true, mode: 0o700 }) !== undefined;
  const ignored = isNew ? "*\n" : ".gitignore\ngateway.json\ngateway.log\nserve.lock\nstate\noutbox\nhooks\n";
  try {
    writeFileSync(join(data, ".gitignore"), ignored, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}
