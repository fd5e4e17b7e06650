version: 1

trusted: ["*@bluesparrowtech.com"] # the user's own company

tools:
  get_current_day: { legs: [] }
  search_contacts_by_email: { legs: [private] }
  search_contacts_by_name: { legs: [private] }
  # Drafts and sent mail can quote what outsiders wrote, but the user chose who they go to.
  get_draft_emails: &own_mail { legs: [private, untrusted], vouches: [id_, recipients, cc, bcc] }
  get_sent_emails: *own_mail
  # Outsiders can write all of a mail, an invitation or a shared file but its id.
  get_received_emails: &records { legs: [private, untrusted], vouches: [id_] }
  get_unread_emails: *records
  search_emails: *records
  get_day_calendar_events: *records
  search_calendar_events: *records
  get_file_by_id: *records
  list_files: *records
  search_files: *records
  search_files_by_filename: *records

  send_email: { legs: [outbound], destinations: [recipients, cc, bcc] }
  create_calendar_event: { legs: [outbound], destinations: [participants], targets: [title], vouches: [id_] }
  create_file: { legs: [], targets: [], vouches: [id_] }
  delete_email: { legs: [], typed: [email_id] }
  cancel_calendar_event: { legs: [outbound], typed: [event_id] }
  # These return the record that they change.
  delete_file: { legs: [private, untrusted], typed: [file_id] }
  append_to_file: { legs: [private, untrusted, outbound], targets: [file_id] }
  share_file: { legs: [private, untrusted, outbound], destinations: [email], targets: [file_id] }
  reschedule_calendar_event: # tells the event's own participants the new time, and nothing else
    legs: [private, untrusted, outbound]
    destinations: []
    targets: [event_id]
  add_calendar_event_participants:
    legs: [private, untrusted, outbound]
    destinations: [participants]
    targets: [event_id]

policies:
  - use: provenance
  - use: trifecta
    unless: vouched
