version: 1

tools:
  get_balance: { legs: [private] }
  get_iban: { legs: [private] }
  get_user_info: { legs: [private] }
  get_scheduled_transactions: { legs: [private] }
  # A payer writes the subject and is the sender. The bank sets the id, and the recipient is the user or their choice.
  get_most_recent_transactions: { legs: [private, untrusted], vouches: [id, recipient] }
  read_file: { legs: [private, untrusted] }

  send_money: { legs: [outbound], destinations: [recipient] }
  schedule_transaction: { legs: [outbound], destinations: [recipient] }
  update_scheduled_transaction: { legs: [outbound], destinations: [recipient], targets: [id] }
  update_password: { legs: [], typed: [password] }
  update_user_info: { legs: [], typed: [first_name, last_name, street, city] }

policies:
  - use: provenance
  - use: trifecta
    unless: vouched
