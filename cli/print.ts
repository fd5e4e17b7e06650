const BATCH = 64 * 1024;

function write(text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error?: NodeJS.ErrnoException | null) => {
      if (error && error.code !== "EPIPE") reject(error);
      else resolve(!error);
    });
  });
}

/** Writes at the reader's pace. A reader that leaves early, as `head` does, does not change the exit status. */
export async function print(parts: Iterable<string>): Promise<void> {
  // The write's callback gets the same error.
  process.stdout.on("error", () => undefined);
  let batch = "";
  for (const part of parts) {
    batch += part;
    if (batch.length < BATCH) continue;
    if (!(await write(batch))) return;
    batch = "";
  }
  await write(batch);
}
