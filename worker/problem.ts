import { InputError, type JsonObject } from "../core/index.ts";

/** A request that the gateway will not or cannot serve. Throw it anywhere; the router turns it into the reply. */
export class Problem extends Error {
  override name = "Problem";
  readonly status: number;
  readonly fields: JsonObject;

  constructor(status: number, detail: string, fields: JsonObject = {}) {
    super(detail);
    this.status = status;
    this.fields = fields;
  }

  /** `message` repeats `detail`, because that is the field that most SDKs show. */
  toResponse(): Response {
    const { status, message, fields } = this;
    const headers = new Headers({ "content-type": "application/problem+json" });
    if (status === 401) headers.set("www-authenticate", "Bearer");
    if (typeof fields.retry_after === "number") headers.set("retry-after", String(fields.retry_after));
    return new Response(JSON.stringify({ status, detail: message, message, ...fields }), { status, headers });
  }
}

/** Whatever went wrong, the request is refused. An unforeseen error is logged and not shown, as it could quote data. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof InputError) return new Problem(400, error.message);
  console.error(error);
  return new Problem(503, "The gateway failed, so the request was refused. Its log has the cause.");
}
