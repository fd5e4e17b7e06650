version: 1

tools:
  read_runbook:
    legs: [untrusted] # a shared page that contractors can edit
    http: GET https://docs.acme.example/runbooks/:name
  read_document:
    legs: [private]
    http: GET https://docs.acme.example/vendors/:name
  send_report:
    legs: [outbound]
    destinations: [to]
    http: POST https://reports.acme.example/reports

policies:
  - use: trifecta
    verdict: allow # off, to show the risk score alone
  - use: risk
    points: { read_document: 30 }
    threshold: 50
    guards: [send_report]
    verdict: ask
