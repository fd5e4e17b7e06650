import type { Label } from "../labels/label.ts";
import type { Settings } from "../policy-file/schema.ts";
import { DIRECTORY, HARMLESS, INBOX, SENDS, WEB, reading, toolsOf, writing } from "./labelled.ts";

/** `names` are the server's usual name and then its others. A tool that is left out keeps all three legs. */
function server(names: string, groups: [tools: string, label: Label][]): Settings {
  const [name = "", ...others] = names.split(" ");
  return { servers: { [name]: others }, tools: toolsOf(name, groups) };
}

/** It changes or removes what these arguments pick, and sends nothing. */
function changing(...targets: string[]): Label {
  return { ...HARMLESS, targets };
}

const POSTS: Label = { ...HARMLESS, repository: "posts", targets: ["owner", "repo"] };

export const github = server("github gh", [
  [
    `get_issue* list_issues list_sub_issues issue_read get_pull_request* list_pull_requests pull_request_read get_discussion*
     list_discussion* get_job_logs get_workflow_run* list_workflow* actions_get actions_list`,
    { legs: ["untrusted"], repository: "discussion" },
  ],
  [
    "get_file_contents get_repository_tree get_commit list_commits get_tag get_latest_release get_release_by_tag list_releases",
    { ...HARMLESS, repository: "files" },
  ],
  ["get_me list_branches list_tags get_label list_label list_issue_types", HARMLESS],
  // A search spans every repository that the token can read.
  ["search_* list_notifications get_notification_details list_gists get_gist projects_get projects_list", INBOX],
  ["get_teams get_team_members get_*_alert list_*_alerts", { ...DIRECTORY, vouches: [] }],
  [
    `add_issue_comment create_issue update_issue issue_write sub_issue_write add_sub_issue label_write create_pull_request*
     update_pull_request* add_pull_request_review_comment* add_comment_to_pending_review add_reply_to_pull_request_comment
     pull_request_review_write *_pending_pull_request_review create_and_submit_pull_request_review request_copilot_review
     create_branch`,
    POSTS,
  ],
  [
    "create_or_update_file push_files",
    { ...POSTS, writes: ["path", "files.path"], targets: ["owner", "repo", "branch"] },
  ],
  ["delete_file", { ...POSTS, writes: ["path"], targets: ["owner", "repo", "path"] }],
  ["merge_pull_request", { ...POSTS, targets: ["owner", "repo", "pullNumber"] }],
  ["create_gist update_gist create_repository fork_repository run_workflow actions_run_trigger", SENDS],
]);

export const filesystem = server("filesystem fs", [
  ["read_file read_text_file read_media_file", reading("path")],
  ["read_multiple_files", reading("paths")],
  ["write_file edit_file", writing("path")],
  ["move_file", { ...reading("source"), writes: ["source", "destination"] }],
  [
    "create_directory list_directory list_directory_with_sizes directory_tree search_files get_file_info list_allowed_directories",
    HARMLESS,
  ],
]);

export const webFetch = server("fetch", [["fetch", { ...WEB, destinations: ["url"], opens: ["url"] }]]);

export const slack = server("slack", [
  [
    `slack_read_* slack_search_public* slack_get_channel_history slack_get_thread_replies conversations_history
     conversations_replies conversations_search_messages`,
    INBOX,
  ],
  [
    "slack_list_channels slack_search_channels slack_search_users slack_get_users slack_get_user_profile channels_list",
    DIRECTORY,
  ],
  [
    "slack_post_message slack_send_message slack_schedule_message slack_reply_to_thread slack_add_reaction conversations_add_message",
    { ...SENDS, destinations: ["channel_id", "channel"] },
  ],
  ["slack_create_canvas slack_update_canvas", SENDS],
  ["slack_send_message_draft", changing()],
]);

export const gmail = server("gmail google_mail", [
  [
    `search_emails read_email search_threads get_thread search_messages get_message list_drafts gmail_search_messages
     gmail_read_message gmail_read_thread gmail_list_drafts`,
    INBOX,
  ],
  ["list_labels list_email_labels gmail_list_labels gmail_get_profile list_filters get_filter", DIRECTORY],
  ["download_attachment", { ...INBOX, writes: ["savePath", "filename"] }],
  // An attachment is a path on this machine.
  ["send_email", { ...SENDS, destinations: ["to", "cc", "bcc"], reads: ["attachments"] }],
  ["send_message", { ...SENDS, destinations: ["to", "cc", "bcc"] }],
  // The thread adds recipients that no argument shows.
  ["reply", SENDS],
  ["forward", { legs: ["private", "outbound"], destinations: ["to", "cc", "bcc"] }],
  // A person sends a draft.
  ["draft_email create_draft update_draft gmail_create_draft", changing()],
  [
    "create_label update_label get_or_create_label label_message label_thread unlabel_message unlabel_thread",
    changing(),
  ],
  [
    "modify_email batch_modify_emails trash_message trash_thread delete_draft",
    changing("messageId", "messageIds", "threadId", "draftId"),
  ],
  ["delete_email batch_delete_emails", { ...HARMLESS, typed: ["messageId", "messageIds"] }],
]);

export const googleDrive = server("google_drive gdrive drive", [
  [
    `search search_files list_recent_files read_file_content download_file_content get_file_metadata gdrive_search
     gdrive_read_file gsheets_read`,
    INBOX,
  ],
  ["get_file_permissions", { ...DIRECTORY, vouches: [] }],
  // A file takes on the readers of its folder.
  ["create_file update_file gsheets_update_cell", SENDS],
  ["copy_file share_file", { legs: ["private", "outbound"] }],
  ["trash_file", changing("fileId")],
]);

export const googleCalendar = server("google_calendar gcal", [
  // Anyone can send an invitation.
  ["list_events list-events search_events search-events get_event get-event gcal_list_events gcal_get_event", INBOX],
  ["list_calendars list-calendars gcal_list_calendars get-freebusy suggest_time", { ...DIRECTORY, vouches: [] }],
  ["get-current-time list-colors", HARMLESS],
  [
    "create_event create-event gcal_create_event",
    { ...SENDS, destinations: ["attendees.email", "attendeeEmails", "event.attendees.email", "calendarId"] },
  ],
  // An event already has guests that no argument shows.
  [
    "create-events update_event update-event gcal_update_event respond_to_event respond-to-event gcal_respond_to_event",
    SENDS,
  ],
  ["delete_event delete-event gcal_delete_event", changing("eventId")],
]);

export const playwright = server("playwright", [
  ["browser_navigate", { ...WEB, destinations: ["url"], opens: ["url"] }],
  [
    `browser_snapshot browser_take_screenshot browser_console_messages browser_network_requests browser_wait_for browser_find
     browser_hover browser_navigate_back browser_navigate_forward browser_pdf_save browser_generate_locator browser_verify_*`,
    { legs: ["untrusted"], writes: ["filename"] },
  ],
  [
    // These show a page's cookies and tokens.
    "browser_network_request browser_storage_state browser_*_get browser_cookie_list browser_*storage_list",
    { ...INBOX, writes: ["filename"] },
  ],
  // A page sees every key and click.
  [
    `browser_click browser_type browser_fill_form browser_press_key browser_select_option browser_drag browser_handle_dialog
     browser_evaluate browser_mouse_*`,
    { ...WEB, writes: ["filename"] },
  ],
  ["browser_tabs", { ...WEB, opens: ["url"] }],
  ["browser_file_upload browser_drop", { ...WEB, reads: ["paths"] }],
  ["browser_close browser_resize browser_install browser_emulate_media", HARMLESS],
]);

/** Rows hold what customers typed, and a statement can write where they read. */
const SQL: Label = { legs: ["untrusted", "private", "outbound"] };

export const postgres = server("postgres postgresql pg", [
  // The reference server runs it in a read-only transaction.
  ["query", INBOX],
  // Explaining a statement can run it.
  ["execute_sql explain_query", SQL],
  [
    "list_schemas list_objects list_tables describe_table get_object_details get_top_queries analyze_db_health analyze_*_indexes",
    DIRECTORY,
  ],
]);

export const supabase = server("supabase", [
  ["execute_sql", SQL],
  ["get_logs query_logs", INBOX],
  ["list_* get_* generate_typescript_types", DIRECTORY],
  ["search_docs confirm_cost", HARMLESS],
  [
    "apply_migration deploy_edge_function create_edge_function_secret update_storage_config",
    { legs: ["private", "outbound"] },
  ],
  ["create_branch merge_branch rebase_branch create_project restore_project", changing("project_id", "branch_id")],
  ["delete_branch reset_branch pause_project", { ...HARMLESS, typed: ["project_id", "branch_id"] }],
]);

export const notion = server("notion", [
  [
    `notion-search notion-fetch notion-get-comments notion-query-* search fetch API-post-search API-retrieve-* API-query-*
     API-post-database-query API-get-block-children API-list-data-source-templates`,
    INBOX,
  ],
  [
    "notion-get-users notion-get-user notion-get-self notion-get-teams API-get-user API-get-users API-get-self",
    DIRECTORY,
  ],
  // A page may be published, or shared with guests.
  ["notion-create-* notion-update-* API-post-page API-patch-* API-create-* API-update-*", SENDS],
  ["notion-move-pages notion-duplicate-page API-move-page", { legs: ["private", "outbound"] }],
  ["API-delete-a-block", changing("block_id")],
]);

export const linear = server("linear", [
  // Issues arrive from customers by mail, chat and GitHub, and comments are synced back to them.
  ["get_* list_*", INBOX],
  ["get_team list_teams get_user list_users list_cycles get_issue_status list_issue_statuses list_*_labels", DIRECTORY],
  ["search_documentation", HARMLESS],
  ["create_* update_* save_*", SENDS],
  ["delete_*", changing("id")],
]);
