/** The gateway's own path: this script is <base>/console/console.js. */
const BASE = new URL("..", import.meta.url);
const PATIENCE_MS = 30_000;

/** The key lasts as long as the tab. Nothing sends it but `send`, so no other site can make use of it. */
const SLOT = `trifence ${BASE.pathname}`;

export class Failure extends Error {
  /** 0 when the gateway could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const hasKey = (): boolean => sessionStorage.getItem(SLOT) !== null;

async function send(route: string, init: RequestInit, key = sessionStorage.getItem(SLOT)): Promise<Response> {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const response = await fetch(new URL(`.${route}`, BASE), { ...init, headers, cache: "no-store" }).catch(() => {
    throw new Failure(0, "The gateway cannot be reached.");
  });
  if (response.ok) return response;
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Failure(response.status, detail ?? `The gateway answered ${response.status}.`);
}

/** Posts `body` if there is one. */
export async function ask<Reply>(route: string, body?: object): Promise<Reply> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await send(route, { method: body ? "POST" : "GET", body: JSON.stringify(body), signal });
  return (await response.json()) as Reply;
}

export async function download(route: string): Promise<Blob> {
  return (await send(route, {})).blob();
}

/** Keeps the key only if the gateway takes it. */
export async function signIn(key: string): Promise<void> {
  if (/[^ -~]/.test(key)) throw new Failure(401, "A key is plain ASCII.");
  await send("/v1/approvals", {}, key);
  sessionStorage.setItem(SLOT, key);
}

/** The reload drops all that the page has read. */
export function signOut(): void {
  sessionStorage.removeItem(SLOT);
  location.reload();
}
