import * as z from "zod/mini";
import { mapping, optional, text } from "./fields.ts";

const webAddress = text.check(z.regex(/^(?:https?:\/\/|\$\{)/i, "write a URL that begins with https:// or http://"));

const server = mapping({
  url: webAddress,
  headers: optional(z.record(text, z.string()), "Added to every request. ${NAME} is a Worker secret."),
});

const email = mapping({
  from: optional(text, "The sender of every mail."),
  smtp: optional(
    text.check(z.regex(/^(?:smtps?:\/\/|\$\{)/, "write smtp://host:port, or smtps://user:${PASSWORD}@host")),
    "The server that mail leaves by: smtp://host:port, or smtps:// for TLS from the start. It may hold a login.",
  ),
  resend: optional(
    mapping({ key: text, url: optional(webAddress, "Default: https://api.resend.com.") }),
    "Mail leaves by Resend's API, with this key.",
  ),
}).check(z.refine(({ smtp, resend }) => !smtp || !resend, "mail leaves one way: keep either smtp or resend"));

export const channelSettings = {
  email: optional(email, "How mail leaves."),
  upstreams: optional(z.record(text, server), "APIs that the gateway holds the credentials for, at /api/<name>/."),
  mcp: optional(z.record(text, server), "MCP servers, guarded at /mcp/<name>."),
  timeout: optional(
    z.number().check(z.positive(), z.maximum(3600)),
    "Seconds to wait for a web or mail server to answer. Default: 30.",
  ),
};
