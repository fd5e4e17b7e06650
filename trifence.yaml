# The policy that `wrangler deploy` builds into the gateway. Put your own tools in place of these.
version: 1

extends:
  - claude-code-action
  - codex
  - gemini-cli
  - filesystem
  - fetch
  - slack
  - gmail
  - google-drive
  - google-calendar
  - playwright
  - postgres
  - supabase
  - notion
  - linear

tools:
  read_ticket:
    legs: [untrusted]
    http: GET https://support.acme.example/tickets/:id
  read_internal_doc:
    legs: [private]
    http: GET https://docs.acme.example/documents/:name
  send_email:
    legs: [outbound]
    destinations: [to, cc, bcc]

trusted: ["*@acme.example"]
