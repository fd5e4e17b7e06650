version: 1

tools:
  query_table:
    legs: [untrusted, private] # customers fill in some of the columns
    http: GET https://data.acme.example/tables/:name
  update_dashboard:
    legs: []
    http: POST https://data.acme.example/dashboards/:name
  grant_table_access:
    legs: []
    http: POST https://data.acme.example/grants

policies:
  - use: intent
    intents:
      data-quality: { allow: [query_table], ask: [update_dashboard] } # any other tool is denied
