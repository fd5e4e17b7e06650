// The public types of `trifence/worker`. They name no Workers type, so they suit any version of those.

export interface GatewayOptions {
  /** The text of `trifence.yaml`. If it extends other files: each file's text by its path, the main one first. */
  policy: string | Record<string, string>;
  /** The path that the gateway is mounted under, such as `/trifence`. */
  base?: string;
}

/** A Worker's `ExecutionContext`. */
export interface RequestContext {
  waitUntil(work: Promise<unknown>): void;
}

type DurableObjectClass = new (state: never, env: never) => object;

export interface Gateway {
  fetch(this: void, request: Request, env: object, context: RequestContext): Promise<Response>;
  /**
   * Makes a route of your own a call of `tool`. It needs a session token, and `handler` runs only if the call may go on.
   * The router must be given `(request, env, context)`.
   */
  guard<Routed extends Request, Env extends object, Context extends RequestContext>(
    this: void,
    tool: string,
    handler: (request: Routed, env: Env, context: Context) => unknown,
  ): (request: Routed, env: Env, context: Context) => Promise<Response>;
  /** Export it under this name, and bind it as `TRIFENCE_SESSIONS`. */
  TrifenceSession: DurableObjectClass;
  /** Export it under this name, and bind it as `TRIFENCE_DIRECTORY`. */
  TrifenceDirectory: DurableObjectClass;
}
