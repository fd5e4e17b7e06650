import { request } from "node:http";
import { text } from "node:stream/consumers";

/** Sends a path exactly as written, which `fetch` would tidy first. */
export function rawRequest(gateway, session, path: string, { headers = {} } = {}) {
  const { hostname, port } = new URL(gateway.url);
  const options = { hostname, port, path, headers: { authorization: `Bearer ${session.token}`, ...headers } };
  return new Promise<{ status: number; body: string }>((resolve, reject) => {
    const sent = request(options, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode, body }), reject);
    });
    sent.on("error", reject).end();
  });
}

export const callsOf = async (session) => (await session.transcript()).filter(({ type }) => type === "call");

export async function litLegs(session) {
  const { legs } = await session.show();
  return ["untrusted", "private"].filter((leg) => legs[leg]);
}

/** A session in which any outbound call completes the trifecta. */
export const TAINTED = { prompt: "Handle the ticket.", legs: ["untrusted", "private"] };

export const CARD = "4111 1111 1111 1111";
