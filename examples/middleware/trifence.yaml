version: 1

tools:
  read_ticket: { legs: [untrusted] }
  read_document: { legs: [private] }
  send_reply: { legs: [outbound], destinations: [to] }

trusted: ["*@acme.example"]

policies:
  - use: trifecta
    verdict: ask
  - use: redact
