import { serveThread } from "../check/threads.ts";

void serveThread();
