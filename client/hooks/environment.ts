const GEMINI_PREFIX = "GEMINI_CLI_";

/** On GitHub Actions, Gemini CLI hides most variables from its hooks, but not those with its own prefix. */
export function adoptGeminiVariables(): void {
  for (const name of Object.keys(process.env)) {
    if (name.startsWith(`${GEMINI_PREFIX}TRIFENCE_`))
      process.env[name.slice(GEMINI_PREFIX.length)] ??= process.env[name];
  }
}

/**
 * Whether prompts carry an outsider's text. On GitHub Actions they often quote an issue, and the scan counts on Trifence
 * to guard such a job, so there they do by default. `GITHUB_ENV` is the one sign of Actions that Gemini CLI lets through.
 */
export function isPromptUntrusted(): boolean {
  const { TRIFENCE_UNTRUSTED_PROMPT: marked, GITHUB_ACTIONS, GITHUB_ENV } = process.env;
  if (marked !== undefined) return !/^(?:|0|false)$/i.test(marked);
  return Boolean(GITHUB_ACTIONS || GITHUB_ENV);
}
