import * as z from "zod/mini";
import { mapping, optional, text } from "./fields.ts";

const server = mapping({
  url: text,
  headers: optional(z.record(text, z.string()), "Added to every request. ${NAME} is a Worker secret."),
});

export const channelSettings = {
  email: optional(
    mapping({
      from: optional(text, "The sender of every mail."),
      smtp: optional(text, "The server that mail leaves by, as smtp://host:port."),
    }),
    "How mail leaves.",
  ),
  upstreams: optional(z.record(text, server), "APIs that the gateway holds the credentials for, at /api/<name>/."),
  mcp: optional(z.record(text, server), "MCP servers, guarded at /mcp/<name>."),
};
