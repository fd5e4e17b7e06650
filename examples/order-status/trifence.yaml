version: 1

tools:
  read_ticket:
    legs: [untrusted]
    http: GET https://support.acme.example/tickets/:id
  read_orders:
    - when: args.customer == vars.customer # their own orders are no secret from them
      legs: []
      http: GET https://data.acme.example/orders/:customer
    - legs: [private]
  send_email:
    legs: [outbound]
    destinations: [to, cc, bcc]

gateway:
  email: { from: support@acme.example, smtp: "smtp://mail.acme.example" }
