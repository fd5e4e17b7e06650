version: 1

tools:
  send_email:
    legs: [outbound]
    destinations: [to, cc, bcc]

trusted: ["*@acme.example"]

gateway:
  email:
    from: Acme Support <support@acme.example>
    # With no server here, `trifence serve` keeps mail in .trifence/outbox.
    # smtp: "smtps://support:${SMTP_PASSWORD}@mail.acme.example"
