// Starts and stops the gateway that runs in the background for a project's hooks.
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../core/errors.ts";
import { findProject } from "../checkout.ts";
import {
  findDataDir,
  homeDataDir,
  isAlive,
  isRunning,
  makeDataDir,
  probeGateway,
  readGatewayRecord,
} from "../data-dir.ts";
import { normalizeUrl } from "../find-gateway.ts";
import { RecordStore } from "./record-store.ts";
import { keepConnection } from "./socket-transport.ts";

/** With the hook's own time-out added, this stays under the host's. */
const START_TIMEOUT_MS = 18_000;
const POLL_MS = 50;

const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** Runs `trifence hook gateway` as a process that outlives this one. Gives its error, or nothing once it listens. */
async function launch(project: string, data: string | undefined, log: string, deadline: number): Promise<string> {
  const { spawn } = process.getBuiltinModule("node:child_process");
  const args = [process.argv[1] as string, "hook", "gateway", ...(data ? ["--data", data] : [])];
  // The host waits until the hook's own output is closed, so the gateway must not inherit it.
  const errors = openSync(log, "w", 0o600);
  const child = spawn(process.execPath, args, {
    cwd: project,
    detached: true,
    stdio: ["ignore", "ignore", errors, "ipc"],
  });
  closeSync(errors);
  const fault = await new Promise<string>((resolve) => {
    setTimeout(resolve, deadline - Date.now(), "it took too long.").unref();
    child.once("message", resolve);
    child.once("error", ({ message }) => resolve(message));
    child.once("disconnect", () => resolve(`it crashed. See ${log}.`));
  });
  if (child.connected) child.disconnect();
  child.unref();
  return fault;
}

/**
 * Starts the local gateway unless it runs, or `TRIFENCE_URL` names another. `data` is the folder that the user chose,
 * if any. Hooks overlap, so one claims the start and the others wait for it.
 */
export async function ensureGateway(workspace: string, data: string | undefined): Promise<void> {
  const { TRIFENCE_URL } = process.env;
  // Starting may take over an older data folder, so it is looked up each time.
  const current = (): string => data ?? findDataDir(workspace);
  const record = readGatewayRecord(current());
  if (TRIFENCE_URL && normalizeUrl(TRIFENCE_URL) !== record.url) return;
  const socket = await probeGateway(record);
  if (socket) return keepConnection(record.url as string, socket);

  const project = findProject(workspace);
  const target = data ?? homeDataDir(project);
  makeDataDir(target);
  const claims = new RecordStore(join(target, "hooks"));
  const deadline = Date.now() + START_TIMEOUT_MS;
  const ownClaim = `${process.pid} ${deadline}`;
  while (Date.now() < deadline) {
    const claim = claims.setIfAbsent("starting", ownClaim);
    if (claim === ownClaim) {
      const fault = (await isRunning(current()))
        ? ""
        : await launch(project, data, join(target, "gateway.log"), deadline);
      claims.remove("starting");
      if (fault === "") return;
      // The data folder's lock is the last word: a `trifence serve` that holds it will soon answer.
      if (!fault.includes("another gateway")) throw new InputError(`the gateway did not start: ${fault}`);
    }
    const [pid = 0, expiry = 0] = claim.split(" ").map(Number);
    if (!isAlive(pid) || expiry < Date.now()) claims.remove("starting");
    await pause();
    if (await isRunning(current())) return;
  }
  throw new InputError('the gateway did not start in time. Run "trifence serve" to see why.');
}

/** False if none was running. */
export async function stopGateway(data: string): Promise<boolean> {
  if (!(await isRunning(data))) return false;
  const { pid } = readGatewayRecord(data);
  if (pid === undefined) throw new InputError('an older "trifence serve" runs this gateway. Stop it in its terminal.');
  process.kill(pid);
  while (await isRunning(data)) await pause();
  return true;
}
