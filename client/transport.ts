// How the client sends one HTTP request. The hooks have a transport of their own, which loads faster than `fetch`.

export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  headers: Pick<Headers, "get">;
  text: string;
}

/** It follows no redirect, and rejects with an error named `TimeoutError` if the whole reply does not come in time. */
export type Transport = (url: string, request: HttpRequest) => Promise<HttpReply>;

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export function fetchTransport(fetch: Fetch): Transport {
  return async (url, { timeoutMs, signal: given, ...request }) => {
    const timer = AbortSignal.timeout(timeoutMs);
    const signal = given ? AbortSignal.any([given, timer]) : timer;
    try {
      const response = await fetch(url, { ...request, redirect: "manual", signal });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      // Not every `fetch` passes on the signal's reason.
      timer.throwIfAborted();
      throw error;
    }
  };
}
