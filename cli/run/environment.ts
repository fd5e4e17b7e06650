import { InputError } from "../../core/errors.ts";
import { parseWebUrl } from "../../core/net/index.ts";
import { secretNamesIn, type GatewaySettings } from "../../core/policy-file/gateway-settings.ts";
import type { ModelProvider } from "../../core/policy-file/model-settings.ts";

export type Environment = Record<string, string | undefined>;

/** The variables that each API's SDKs read. Where there are several, the first that is set wins. */
const SDKS: Record<ModelProvider["api"], { keys: string[]; urls: string[]; url: string }> = {
  openai: {
    keys: ["OPENAI_API_KEY", "CODEX_API_KEY"],
    urls: ["OPENAI_BASE_URL", "OPENAI_API_BASE"],
    url: "https://api.openai.com/v1",
  },
  anthropic: {
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    urls: ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"],
    url: "https://api.anthropic.com",
  },
  gemini: {
    keys: ["GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    urls: ["GOOGLE_GEMINI_BASE_URL"],
    url: "https://generativelanguage.googleapis.com",
  },
};

const APIS = Object.keys(SDKS) as ModelProvider["api"][];

/** An agent that held a gateway's operator key could approve its own calls there. */
const OPERATOR_KEY = /^TRIFENCE_KEY(?:_PREVIOUS)?$/;
/** A shorter key is a placeholder for a local server, and other variables may have the same value by chance. */
const MIN_KEY_LENGTH = 12;

export const KEY_VARIABLES = "OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY";

function findProviderName(models: GatewaySettings["models"] = {}, api: string): string | undefined {
  return models[api]?.api === api ? api : Object.keys(models).find((name) => models[name]?.api === api);
}

/** The policy file's providers, and one from the environment for each API that the file has none for. */
export function findProviders(given: GatewaySettings["models"], env: Environment): Record<string, ModelProvider> {
  const providers = { ...given };
  for (const api of APIS) {
    const [key, url] = [SDKS[api].keys, SDKS[api].urls].map((names) => names.find((name) => env[name]));
    if (findProviderName(given, api) || !(key ?? url)) continue;
    if (url && !parseWebUrl(env[url] ?? "")) throw new InputError(`${url} must be an http or https URL.`);
    const secret = key && `\${${key}}`;
    providers[api in providers ? `${api}-from-environment` : api] = {
      api,
      url: url ? `\${${url}}` : SDKS[api].url,
      ...(key === "ANTHROPIC_AUTH_TOKEN" ? { headers: { authorization: `Bearer ${secret}` } } : { key: secret }),
    };
  }
  return providers;
}

/** The command's environment: the SDKs' variables lead to the gateway, and no secret of the gateway's is left. */
export function buildEnvironment(env: Environment, settings: GatewaySettings, url: string, token: string): Environment {
  const secretNames = secretNamesIn(settings);
  const keyNames = APIS.flatMap((api) => SDKS[api].keys);
  const realKeys = new Set(
    [...keyNames, ...secretNames].map((name) => env[name] ?? "").filter(({ length }) => length >= MIN_KEY_LENGTH),
  );
  const isSecret = (name: string): boolean =>
    OPERATOR_KEY.test(name) || secretNames.includes(name) || realKeys.has(env[name] ?? "");
  const own: Environment = Object.fromEntries(Object.entries(env).filter(([name]) => !isSecret(name)));
  for (const api of APIS) {
    const { keys, urls } = SDKS[api];
    const name = findProviderName(settings.models, api);
    // An API with no provider leads to the gateway too, so that a key from elsewhere fails rather than goes unguarded.
    for (const variable of urls) own[variable] = `${url}/model/${name ?? api}`;
    if (name === undefined) continue;
    const used = keys.filter((key) => env[key]);
    for (const key of used.length > 0 ? used : [api === "gemini" ? "GEMINI_API_KEY" : (keys[0] as string)])
      own[key] = token;
  }
  const noProxy = [env.no_proxy || env.NO_PROXY || [], new URL(url).hostname].flat().join();
  // A coding agent's hooks read TRIFENCE_URL too, and keep their own gateway unless this one has more channels to offer.
  const hasChannels = Object.keys({ ...settings.mcp, ...settings.upstreams, ...settings.email }).length > 0;
  if (hasChannels) Object.assign(own, { TRIFENCE_URL: url, TRIFENCE_TOKEN: token });
  return { ...own, NO_PROXY: noProxy, no_proxy: noProxy };
}

/** Codex takes its provider from its own settings alone, so it is given one on its command line. */
export function adaptCommand([program = "", ...args]: string[], env: Environment): string[] {
  if (!/(?:^|[/\\])codex(?:\.\w+)?$/.test(program)) return [program, ...args];
  const env_key = SDKS.openai.keys.find((name) => env[name]) ?? "OPENAI_API_KEY";
  const provider = { name: "Trifence", base_url: env.OPENAI_BASE_URL, env_key };
  const settings = Object.entries(provider).map(
    ([key, value]) => `model_providers.trifence.${key}=${JSON.stringify(value)}`,
  );
  return [program, ...['model_provider="trifence"', ...settings].flatMap((setting) => ["-c", setting]), ...args];
}
