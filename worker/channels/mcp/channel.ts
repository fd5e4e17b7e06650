import { Problem } from "../../problem.ts";
import type { Channel } from "../gate.ts";

/** `target` is the server's name. */
export const mcpChannel: Channel = () => Promise.reject(new Problem(501, "This channel is not built yet."));
