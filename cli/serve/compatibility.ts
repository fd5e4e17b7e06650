/** The runtime that the Worker is written for. With the flag, it learns when a waiting caller has gone. */
export const COMPATIBILITY = { compatibilityDate: "2026-04-26", compatibilityFlags: ["enable_request_signal"] };
