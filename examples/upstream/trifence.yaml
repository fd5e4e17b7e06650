version: 1

# For the real GitHub, write https://api.github.com in the routes and the upstream.
tools:
  read_issue:
    legs: [untrusted]
    http: GET http://127.0.0.1:*/repos/:owner/:repo/issues/:number
  read_file:
    - when: args.owner == "acme" && args.repo == "website"   # a public repository
      legs: []
      http: GET http://127.0.0.1:*/repos/:owner/:repo/contents/*
    - legs: [private]
  comment:
    legs: [outbound]
    http: POST http://127.0.0.1:*/repos/:owner/:repo/issues/:number/comments

gateway:
  upstreams:
    github:
      url: "http://127.0.0.1:${GITHUB_PORT}"
      headers: { authorization: "Bearer ${GITHUB_TOKEN}" }
