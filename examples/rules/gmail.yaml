# The agent reads mail and writes drafts. A person sends them.
version: 1
extends: [gmail]

policies:
  # It lists what may pass, so a tool that the server gains later is denied too.
  - use: rule
    name: drafts-only
    when: >-
      tool.matches("(?i)gmail|google.mail")
      && !tool.matches("_((search|read|get|list)_(emails?|messages?|threads?|drafts|(email_)?labels)|(create|update)_draft|draft_email)$")
    reason: Write a draft for a person to send.
