// The operator's side of the gateway: what its routes give, and how that is worded. The gateway writes these types, and
// the console and the command line read them. Times are ISO 8601. An attacker may have written any text in a call.
export * from "./replies/approvals.ts";
export type * from "./replies/audit.ts";
export type * from "./replies/overview.ts";
export type * from "./replies/sessions.ts";

/** `GET /v1/operator`: who is signed in. With Cloudflare Access it answers a request that bears no key. */
export interface SignedIn {
  name: string;
  mode: "observe" | "enforce";
}
