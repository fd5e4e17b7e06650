import { Problem } from "../../problem.ts";
import type { Channel } from "../gate.ts";

/** `POST /emails`. */
export const emailChannel: Channel = () => Promise.reject(new Problem(501, "This channel is not built yet."));
