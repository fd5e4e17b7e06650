import { afterEach, expect, test, vi } from "vitest";
import { withProgress } from "../../cli/terminal.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function drawn(isTTY, milliseconds) {
  let text = "";
  vi.useFakeTimers();
  vi.stubEnv("TERM", "xterm");
  vi.spyOn(process, "stderr", "get").mockReturnValue({ isTTY, write: (part) => (text += part) });
  await withProgress(async (onProgress) => {
    vi.advanceTimersByTime(milliseconds);
    onProgress?.(50e6, 100e6);
  });
  return text;
}

test("a long run in a terminal draws a bar, and erases it at the end", async () => {
  expect(await drawn(true, 1000)).toBe(`\r${"█".repeat(12)}${"░".repeat(12)} 50%  50 MB\x1b[K\r\x1b[K`);
});

test("a short run, or one outside a terminal, draws nothing", async () => {
  expect([await drawn(true, 50), await drawn(false, 1000)]).toEqual(["", ""]);
});
