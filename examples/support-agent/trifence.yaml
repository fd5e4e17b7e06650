version: 1

tools:
  read_ticket:
    legs: [untrusted] # anyone can write a ticket
    http: GET https://support.acme.example/tickets/:id
  read_internal_doc:
    legs: [private]
    http: GET https://docs.acme.example/internal/:name
  send_email:
    legs: [outbound]
    destinations: [to, cc, bcc]

trusted: ["*@acme.example"]

policies:
  - use: trifecta

gateway:
  email: { from: support@acme.example, smtp: "smtp://mail.acme.example" }
