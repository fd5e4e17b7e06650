import type { Label } from "../labels/label.ts";
import type { Settings } from "../policy-file/schema.ts";
import { HOOK_DIRECTORY } from "../workspace/directory.ts";
import { HARMLESS, SENDS, WEB, each, reading, running, toolsOf, writing } from "./labelled.ts";

const ANY_MCP_RESOURCE: Label = { legs: ["untrusted", "private"], empty: false };

/** Its host runs it wherever the agent last went, which only a hook can say. */
const hooked = (label: Label): Label => ({ ...label, directory: HOOK_DIRECTORY });

export const claudeCode: Settings = {
  tools: {
    ...each("Bash Monitor", hooked(running("command"))),
    // It is parsed as Bash, which can only add to these legs.
    PowerShell: hooked({ legs: ["private", "outbound"], shell: "command" }),
    Read: reading("file_path"),
    NotebookRead: reading("notebook_path"),
    Grep: hooked({ ...reading(".", "path"), globs: ["glob"] }),
    LSP: reading(".", "filePath"),
    ...each("Write Edit MultiEdit", writing("file_path")),
    NotebookEdit: writing("notebook_path"),
    WebFetch: { ...WEB, destinations: ["url"], opens: ["url"] },
    WebSearch: WEB,
    ...each("Artifact SendUserFile ShareOnboardingGuide RemoteTrigger", { legs: ["private", "outbound"] }),
    PushNotification: SENDS,
    ...each("ReadMcpResourceTool ReadMcpResourceDirTool", ANY_MCP_RESOURCE),
    ReadNotifications: { legs: ["untrusted"] },
    // A sub-agent's own calls light the session's legs, and a background command's were lit when it started.
    ...each(
      `Glob LS Task Agent Workflow SendMessage TaskOutput TaskStop BashOutput KillShell KillBash Skill SlashCommand ToolSearch
       TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate TeamCreate TeamDelete EnterPlanMode ExitPlanMode exit_plan_mode
       EnterWorktree ExitWorktree CronCreate CronList CronDelete ScheduleWakeup AskUserQuestion StructuredOutput
       ListAgents ReportFindings ListMcpResourcesTool RefreshMcpTools ProposeGoal ProposeSkills OfferChromeSetup
       ShowOnboardingRolePicker mcp__ide__getDiagnostics`,
      HARMLESS,
    ),
  },
};

/** The action's servers act only on the repository and the thread that started the run. */
const POSTS: Label = { ...HARMLESS, repository: "posts", targets: [] };
const SCRIPTS = "/*/_actions/*claude-code-action/*scripts";

export const claudeCodeAction: Settings = {
  extends: ["claude-code", "github"],
  tools: {
    mcp__github_comment__update_claude_comment: POSTS,
    mcp__github_inline_comment__create_inline_comment: POSTS,
    ...toolsOf("github_file_ops", [
      ["commit_files", { ...POSTS, reads: ["files"], writes: ["files"] }],
      ["delete_files", { ...POSTS, writes: ["paths"] }],
      ["update_claude_comment", POSTS],
    ]),
    ...toolsOf("github_ci", [
      ["get_ci_status get_workflow_run_details download_job_log", { legs: ["untrusted"], repository: "discussion" }],
    ]),
  },
  commands: Object.fromEntries(
    ["push", "add", "commit", "rm"].map((command) => [`${SCRIPTS}/git-${command}.sh`, { like: `git ${command}` }]),
  ),
  files: {
    "_actions/*/claude-code-action": { denyWrites: "The call could change the action's own scripts." },
    // Where download_job_log puts a log.
    "_temp/github-ci-logs": { legs: ["untrusted"] },
  },
};

export const codex: Settings = {
  tools: {
    Bash: hooked(running("command", "cmd")),
    ...each("shell shell_command local_shell container.exec command_execution exec_command", {
      ...running("command", "cmd"),
      directory: "workdir",
    }),
    write_stdin: running("chars"),
    apply_patch: hooked(writing("input", "command", "patch", "operation.path")),
    file_change: writing("changes.path", "changes"),
    view_image: reading("path"),
    web_search: WEB,
    read_mcp_resource: ANY_MCP_RESOURCE,
    ...each(
      `update_plan request_user_input tool_search spawn_agent send_input wait_agent resume_agent close_agent collab_tool_call
       message_user list_agent_models get_goal create_goal update_goal list_mcp_resources list_mcp_resource_templates
       followup_task interrupt_agent list_agents get_context_remaining request_permissions request_user_input_async
       wait_for_environment`,
      HARMLESS,
    ),
  },
};

export const geminiCli: Settings = {
  tools: {
    run_shell_command: { ...running("command"), directory: "dir_path" },
    read_file: reading("file_path", "absolute_path", "path"),
    read_many_files: reading("include", "paths"),
    ...each("grep_search search_file_content", reading(".", "path", "include", "include_pattern")),
    ...each("write_file replace", writing("file_path", "path")),
    // Its URLs are inside the prompt, so no argument is a destination.
    web_fetch: { ...WEB, opens: ["prompt", "url"] },
    google_web_search: WEB,
    read_mcp_resource: ANY_MCP_RESOURCE,
    ...each(
      `list_directory glob write_todos save_memory ask_user enter_plan_mode exit_plan_mode update_topic activate_skill
       invoke_agent get_internal_docs list_mcp_resources tracker_create_task tracker_update_task tracker_get_task
       tracker_list_tasks tracker_add_dependency tracker_visualize complete_task list_background_processes
       read_background_output`,
      HARMLESS,
    ),
  },
};
