import type { JsonObject } from "../core/index.ts";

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
    return new Response(JSON.stringify({ status, detail: message, message, ...fields }), {
      status,
      headers: { "content-type": "application/problem+json" },
    });
  }
}
