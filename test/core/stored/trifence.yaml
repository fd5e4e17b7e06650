tools:
  ticket: { legs: [untrusted], vouches: [id] }
  contacts: { legs: [private] }
  mail: { legs: [outbound], destinations: [to] }
  close: { legs: [], targets: [id] }
policies:
  - use: provenance
  - { use: trifecta, unless: vouched }
  - { use: risk, points: { contacts: 30 }, guards: [report], threshold: 60 }
  - { use: limit, tools: [ticket], repeats: 1 }
  - { use: rule, name: two-lookups, when: 'tool == "contacts" && counts.contacts >= 2' }
