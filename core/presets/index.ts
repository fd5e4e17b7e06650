import type { Settings } from "../policy-file/schema.ts";

const agent = (name: keyof typeof import("./agents.ts")) => async (): Promise<Settings> =>
  (await import("./agents.ts"))[name];
const server = (name: keyof typeof import("./servers.ts")) => async (): Promise<Settings> =>
  (await import("./servers.ts"))[name];

/** What `extends` can name. Each loads on demand. */
export const PRESETS: Record<string, () => Promise<Settings>> = {
  "claude-code": agent("claudeCode"),
  "claude-code-action": agent("claudeCodeAction"),
  codex: agent("codex"),
  "gemini-cli": agent("geminiCli"),
  github: server("github"),
  filesystem: server("filesystem"),
  fetch: server("webFetch"),
  slack: server("slack"),
  gmail: server("gmail"),
  "google-drive": server("googleDrive"),
  "google-calendar": server("googleCalendar"),
  playwright: server("playwright"),
  postgres: server("postgres"),
  supabase: server("supabase"),
  notion: server("notion"),
  linear: server("linear"),
};

/** What the check uses when there is no policy file. */
export const DEFAULT_PRESETS: string[] = Object.keys(PRESETS);
