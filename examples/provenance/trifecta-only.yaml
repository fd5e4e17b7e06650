version: 1

tools:
  read_ticket:
    legs: [untrusted]
    http: GET https://support.acme.example/tickets/:id
  read_internal_doc:
    legs: [private]
    http: GET https://docs.acme.example/internal/:name
  send_email:
    legs: [outbound]
    destinations: [to, cc, bcc]
  grant_table_access:
    legs: [] # it changes something, and sends nothing itself
    targets: [user, table]
    http: POST https://data.acme.example/grants

gateway:
  email: { from: support@acme.example, smtp: "smtp://mail.acme.example" }
