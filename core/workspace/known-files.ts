import { baseName } from "./paths.ts";
import type { FileLabel } from "./settings.ts";

type Entry = [pattern: string, label: FileLabel];

function each(patterns: string, label: FileLabel): Entry[] {
  return patterns.split(/\s+/).map((pattern) => [pattern, label]);
}

const SECRETS = `.env* *.env .dev.vars* *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx id_rsa* id_dsa* id_ecdsa*
  id_ed25519* .ssh .gnupg .aws .azure .kube .docker/config.json .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .s3cfg .boto
  .git-credentials .htpasswd .vault-token .secrets secrets.json secrets.yaml secrets.yml secrets.toml credentials.json
  credentials.toml .credentials.json client_secret*.json service-account*.json service_account*.json serviceaccount*.json
  gha-creds-*.json local.settings.json wp-config.php kubeconfig *.tfstate *.tfstate.backup *.tfvars *.tfvars.json
  .*_history /etc/shadow /proc/*/environ /proc/*/task /run/secrets /var/run/secrets ~/.claude.json ~/.codex/auth.json
  ~/.gemini/oauth_creds.json opencode/auth.json ~/.config/gcloud ~/.config/rclone ~/.config/op ~/.cargo/credentials* .gem/credentials
  .m2/settings.xml ~/.gradle/gradle.properties ~/library/keychains .password-store ~/.config/glab-cli ~/.config/hub
  .terraformrc .terraform.d/credentials* composer/auth.json key.properties keystore.properties *.secret.exs
  huggingface/token huggingface/stored_tokens ~/.bundle/config ~/.hex/hex.config pub-credentials.json ~/.nuget/nuget ~/.kaggle
  ~/.databrickscfg ~/.dbt/profiles.yml`;
/** Projects often commit these with no credential in them, so where one is shown as it is, its text decides. */
const OFTEN_PLAIN = /^(?:\w[\w.-]*\/)*(?:\.npmrc|\.envrc|\.env\.(?:test|testing|development)|\w[\w.-]*\.tfvars)$/;
/** These have the names of secrets, and hold none. */
const TEMPLATES =
  ".env*.example .env*.sample .env*.template .env*.dist .env*.defaults .env*.schema .envrc.example example.env sample.env id_*.pub";
/** These decide where a later push or request goes, or run outside the agent's calls, so changing one is a way out. */
const STEERING = `.git/hooks .gitconfig .config/git .curlrc .wgetrc ~/.bashrc ~/.bash_profile ~/.profile ~/.zshrc ~/.zshenv
  ~/.zprofile ~/.config/fish/config.fish ~/.config/autostart ~/.config/systemd ~/library/launchagents *powershell_profile.ps1`;
/** These do the same, and hold credentials as well. */
const SECRET_STEERING =
  ".git/config* .git/modules ~/.config/gh .ssh/config .mcp.json .cursor/mcp.json .vscode/mcp.json";

// The * also covers .\trifence.yaml, from which Bash drops the backslash.
const POLICY = "*trifence.yaml trifence.yml trifence-baseline.* trifence.baseline.*";
const HOOK_SETTINGS = `.claude/settings.json .codex/hooks.json .cursor/hooks.json .github/hooks/trifence* .github/copilot/settings*.json
  *opencode/plugin*/trifence* .claude/settings.*.json claude*code/managed-settings* .codex/config.toml
  .gemini/settings.json gemini-cli/settings.json`;
/** Any of these runs beside the hook, and could turn it off. */
const PLUGINS =
  ".github/hooks .opencode/plugin .opencode/plugins opencode/plugin opencode/plugins opencode.json opencode.jsonc";

/** Of a resolved path. */
export function isOftenPlain(path: string): boolean {
  return OFTEN_PLAIN.test(path);
}

/** The mark tells it from a policy file's own `secret`, which nothing relaxes. */
const SECRET = { secret: true, isBuiltIn: true };

const KEYS: FileLabel = {
  secret: true,
  deny: "The call touches Trifence's keys and state, which no agent may do.",
};

/**
 * What is built in. A policy file's `files` come after these. An agent that ran with no guard could gain nothing by
 * reading the guard's settings, so in a `recorded` session only changing them is denied. `data` is where
 * the gateway keeps its keys, if not in `.trifence`.
 */
export function listKnownFiles(policyPaths: readonly string[], recorded: boolean, data: string | undefined): Entry[] {
  const protect = (reason: string): FileLabel => (recorded ? { denyWrites: reason } : { deny: reason });
  const policy = protect("The call touches Trifence's policy, which no agent may do.");
  const hooks = protect("The call touches the settings that hold the agent's hooks, which no agent may do.");
  return [
    ...each(SECRETS, SECRET),
    ...each(TEMPLATES, {}),
    ...each(STEERING, { legs: ["outbound"] }),
    ...each(SECRET_STEERING, { legs: ["private", "outbound"], secret: true }),
    ["_temp/_github_workflow/event.json", { legs: ["untrusted"] }],
    ...each(POLICY, policy),
    ...policyPaths.map((path): Entry => [baseName(path.replaceAll("\\", "/")), policy]),
    ...each(HOOK_SETTINGS, hooks),
    ...(recorded ? [] : each(PLUGINS, hooks)),
    [".trifence", KEYS],
    ...(data === undefined ? [] : [[data, KEYS] satisfies Entry]),
    ...each("node_modules/trifence node_modules/.bin/trifence", {
      denyWrites: "The call could change Trifence itself, which no agent may do.",
    }),
  ];
}
