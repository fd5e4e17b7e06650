version: 1

tools:
  mcp__office__read_ticket:
    legs: [untrusted]
  mcp__office__read_internal_doc:
    legs: [private]
  mcp__office__send_reply:
    legs: [outbound]
    destinations: [to]
