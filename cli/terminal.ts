const QUIET_MS = 400;
const FRAME_MS = 100;
const BAR_WIDTH = 24;

export function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY && TERM !== "dumb";
}

/** Runs `job` with a progress bar on standard error, if that is a terminal and the job takes a while. */
export async function withProgress<T>(
  job: (onProgress?: (done: number, all: number) => void) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return job();
  let nextFrame = Date.now() + QUIET_MS;
  let drawn = false;
  try {
    return await job((done, all) => {
      if (Date.now() < nextFrame) return;
      nextFrame = Date.now() + FRAME_MS;
      drawn = true;
      const share = all > 0 ? Math.min(done / all, 1) : 0;
      const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
      process.stderr.write(`\r${bar} ${Math.floor(share * 100)}%  ${(done / 1e6).toFixed(0)} MB\x1b[K`);
    });
  } finally {
    if (drawn) process.stderr.write("\r\x1b[K");
  }
}
