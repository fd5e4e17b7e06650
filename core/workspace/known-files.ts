import type { FileLabel } from "./settings.ts";

function each(patterns: string, label: FileLabel): [string, FileLabel][] {
  return patterns.split(/\s+/).map((pattern) => [pattern, label]);
}

export const POLICY_FILE: FileLabel = { deny: "The call touches Trifence's policy, which no agent may do." };

/** What is built in. A policy file's `files` come after these. */
export const KNOWN_FILES: [pattern: string, label: FileLabel][] = [
  ...each(
    `.env* *.env .dev.vars* *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx id_rsa* id_dsa* id_ecdsa* id_ed25519*
     .ssh .gnupg .aws .azure .kube .docker/config.json .netrc _netrc .npmrc .pypirc .pgpass .git-credentials .htpasswd
     .vault-token .secrets secrets.json secrets.yaml secrets.yml secrets.toml credentials.json .credentials.json
     service-account*.json gha-creds-*.json kubeconfig *.tfstate *.tfstate.backup *.tfvars .mcp.json *_history`,
    { legs: ["private"] },
  ),
  ...each(".env*.example .env*.sample .env*.template .env*.dist", {}),
  // These hold credentials, or decide where a later push goes and what it runs.
  ...each(".git/config .git/hooks .gitconfig .config/git .config/gh .ssh/config .curlrc", {
    legs: ["private", "outbound"],
  }),
  ...each("~/.bashrc ~/.bash_profile ~/.profile ~/.zshrc ~/.zshenv ~/.zprofile", { legs: ["private", "outbound"] }),
  ...each("_temp/_github_workflow/event.json", { legs: ["untrusted"] }),

  // The * also covers PowerShell's .\trifence.yaml, from which the parser drops the backslash.
  ...each("*trifence.yaml trifence.yml trifence-baseline.* trifence.baseline.*", POLICY_FILE),
  ...each(".trifence", {
    legs: ["private"],
    deny: "The call touches Trifence's keys and state, which no agent may do.",
  }),
  ...each(
    `.claude/settings*.json claude*code/managed-settings* .codex/hooks.json .codex/config.toml
     .gemini/settings.json gemini-cli/settings.json`,
    { legs: ["private"], deny: "The call touches the settings that hold the agent's hooks, which no agent may do." },
  ),
  ...each("node_modules/trifence node_modules/.bin/trifence", {
    denyWrites: "The call could change Trifence itself, which no agent may do.",
  }),
];
