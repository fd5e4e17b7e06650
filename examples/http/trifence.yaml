version: 1

tools:
  read_ticket:
    legs: [untrusted]
    http: GET http://127.0.0.1:*/tickets/:id
  read_orders:
    - when: args.customer == vars.customer   # their own orders are no secret from them
      legs: []
      http: GET http://127.0.0.1:*/orders/:customer
    - legs: [private]
  reply:
    legs: [outbound]
    destinations: [ticket.to, ticket.cc]
    http: POST http://127.0.0.1:*/replies

trusted: ["*@acme.example"]
