import { messageOf } from "../../core/index.ts";
import { expand, type Context } from "../env.ts";
import type { Approval } from "./approval.ts";

const PAUSES = [0, 1000, 5000];
const TIMEOUT = 5000;

const encoder = new TextEncoder();

/** A tool's name can come from the agent, and Slack would turn some characters into links and mentions. */
const plain = (text: string): string => text.slice(0, 100).replaceAll(/[^\w -]/g, "_");

/** As Standard Webhooks defines it. A secret that starts with `whsec_` is base64. */
async function sign(secret: string, content: string): Promise<string> {
  const bytes = secret.startsWith("whsec_") ? Uint8Array.fromBase64(secret.slice(6)) : encoder.encode(secret);
  const key = await crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return `v1,${new Uint8Array(await crypto.subtle.sign("HMAC", key, encoder.encode(content))).toBase64()}`;
}

async function post(url: string, secret: string, id: string, body: string): Promise<void> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": await sign(secret, `${id}.${timestamp}.${body}`),
  };
  const signal = AbortSignal.timeout(TIMEOUT);
  const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`it answered ${response.status}`);
}

/** Tells the webhook that a person is needed. It carries names only: the call itself stays behind the operator key. */
export async function announce({ file, env }: Context, approval: Approval, tool: string): Promise<void> {
  const webhook = file.gateway.approvals?.webhook;
  if (!webhook) return;
  const { id, session, rules, expires } = approval;
  const body = JSON.stringify({
    text: `Trifence is holding \`${plain(tool)}\` for approval (${rules.map(plain).join(", ")}). Answer ${id} in the console, or with \`trifence approvals\`.`,
    type: "approval.requested",
    approval: { id, session, tool, rules, expires: new Date(expires).toISOString() },
  });
  for (const pause of PAUSES) {
    await scheduler.wait(pause);
    let url = "";
    try {
      url = expand(webhook.url, env);
      return await post(url, expand(webhook.secret, env), id, body);
    } catch (error) {
      // A Slack webhook's URL is its credential.
      const cause = url ? messageOf(error).replaceAll(url, "its URL") : messageOf(error);
      console.error(JSON.stringify({ trifence: "webhook failed", approval: id, cause }));
    }
  }
}
