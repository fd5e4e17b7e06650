const GEMINI_PREFIX = "GEMINI_CLI_";

/** On GitHub Actions, Gemini CLI hides most variables from its hooks, but not those with its own prefix. */
export function adoptGeminiVariables(): void {
  for (const name of Object.keys(process.env)) {
    if (name.startsWith(`${GEMINI_PREFIX}TRIFENCE_`))
      process.env[name.slice(GEMINI_PREFIX.length)] ??= process.env[name];
  }
}

/**
 * Whether prompts carry an outsider's text. Where Gemini CLI hides the variable that would say so, they are taken to,
 * unless `GEMINI_CLI_TRIFENCE_UNTRUSTED_PROMPT=0`. `GITHUB_ENV` is the one sign of Actions that it lets through.
 */
export function isPromptUntrusted(host: string): boolean {
  const { TRIFENCE_UNTRUSTED_PROMPT: marked, GITHUB_ENV } = process.env;
  if (marked !== undefined) return !/^(?:|0|false)$/i.test(marked);
  return host === "gemini-cli" && Boolean(GITHUB_ENV);
}
