import { Problem } from "../../problem.ts";
import type { Channel } from "../gate.ts";

/** `target` is all that follows `/http/`, query included. */
export const httpChannel: Channel = () => Promise.reject(new Problem(501, "This channel is not built yet."));
