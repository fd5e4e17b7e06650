import type { PolicyFile } from "../../core/index.ts";
import { Problem } from "../problem.ts";

const DEFAULT_SECONDS = 30;

/** Waits for a server, and throws a 504 once the policy file's time-out has passed. `signal` then aborts. */
export async function withDeadline<T>(
  { gateway }: PolicyFile,
  server: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { timeout = DEFAULT_SECONDS } = gateway;
  const controller = new AbortController();
  let timer = null;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => {
      const detail = `${server} timed out: it did not answer within ${timeout} s, and may still act on the call.`;
      reject(new Problem(504, `${detail} The gateway does not retry. To wait longer, raise gateway.timeout.`));
      controller.abort();
    }, timeout * 1000);
  });
  try {
    return await Promise.race([work(controller.signal), late]);
  } finally {
    clearTimeout(timer);
  }
}
