import { Problem } from "../../problem.ts";
import type { Channel } from "../gate.ts";

/** `target` is all that follows `/api/`, query included. */
export const upstreamChannel: Channel = () => Promise.reject(new Problem(501, "This channel is not built yet."));
