import { appendFileSync } from "node:fs";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { officeServer } from "./mcp-server.ts";

serveStdio(() => officeServer((value) => appendFileSync(process.argv[2], `${JSON.stringify(value)}\n`)));
