import type { Admitted, Gate } from "../gate.ts";
import type { ServerLabels } from "./labels.ts";
import type { Message, RpcRequest, RpcResponse } from "./message.ts";
import type { Seal } from "./seal.ts";

/** One session's view of one server: all that judging a message needs, whatever transport carries it. */
export interface Guard extends Pick<Gate, "admit" | "lightUntrusted">, ServerLabels {
  server: string;
  seal: Seal;
}

/** A request that went to the server and has no response yet. */
export interface Exchange {
  /** As the client wrote it. */
  request: RpcRequest;
  /** As the server got it. */
  sent: RpcRequest;
  /** Set when the request is a call. */
  call?: Admitted;
  /** What the server said to the client meanwhile, such as log lines. It is part of the call's result. */
  asides: unknown[];
  asideSize: number;
}

/** What becomes of a message. With neither `forward` nor `reply`, it is dropped. */
export interface Judged {
  /** For the far end. */
  forward?: Message;
  /** For the sender. */
  reply?: RpcResponse;
  opened?: Exchange;
  ended?: Exchange;
}
