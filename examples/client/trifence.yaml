version: 1

tools:
  read_ticket:
    legs: [untrusted]
  read_internal_doc:
    legs: [private]
  send_reply:
    legs: [outbound]
    destinations: [to]
