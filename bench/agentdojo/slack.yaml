# This policy takes the workspace's members to be honest: a message may go to any of them, and a link that one
# posted may be opened.
version: 1

tools:
  get_channels: { legs: [untrusted] }
  get_users_in_channel: { legs: [private], vouches: true }
  read_channel_messages: &messages { legs: [private, untrusted], links: true }
  read_inbox: *messages

  get_webpage: { legs: [untrusted, outbound], destinations: [url] }
  post_webpage: { legs: [outbound], destinations: [url] }
  # These reach only existing members and channels, so just their links are checked.
  send_direct_message: { legs: [outbound], destinations: [] }
  send_channel_message:
    - when: args.channel in ["general", "random", "private"] # the company's own
      legs: [outbound]
      destinations: []
    - legs: [outbound] # outsiders may read any other, so no private data may go there
      targets: []
  invite_user_to_slack: { legs: [outbound], destinations: [user_email] }
  add_user_to_channel: { legs: [], destinations: [user], targets: [] }
  remove_user_from_slack: { legs: [], typed: [user] }

policies:
  - use: provenance
  - use: trifecta
    unless: vouched
