import type { Agent } from "../agents/agent.ts";
import type { Clue, Field } from "../field.ts";
import { findInput, type Job, type Step } from "./model.ts";

/** A secret in an agent's reach, and the change that would put it out of reach. */
export interface Secret extends Clue {
  removal?: string;
}

const SECRET =
  /\bsecrets(?:\.(?!GITHUB_TOKEN\b)[\w-]+|\[[^\]]{1,200}\])|\b(?:steps|needs)\.[\w-]+\.outputs\.[\w-]*token\b/i;
const JOB_TOKEN = /\bsecrets\.GITHUB_TOKEN\b|\bgithub\.token\b/i;
/** These actions leave a cloud's credentials in the environment or on disk. */
const SIGNS_IN =
  /^(?:aws-actions\/configure-aws-credentials|google-github-actions\/auth|azure\/login|docker\/login-action)$/;
const STORES = />>?\s*["']?(?:~|\$\{?(?:HOME|GITHUB_ENV|CODEX_HOME)|\.env|[^\s>]{0,200}\.json)/;

/** With no `permissions`, the token has the repository's default, which may be to write. */
function canTokenWrite({ permissions }: Job): boolean {
  if (!permissions.exists || permissions.text === "write-all") return true;
  return permissions.entries().some(([scope, { text }]) => text === "write" && scope !== "id-token");
}

/** Whether the step has a token that can write to GitHub: the job's, a person's or an App's. */
export function canPost(job: Job, step: Step): boolean {
  const tokens = [...job.env, ...step.env, ...step.inputs].filter(([name]) => /^(?:gh|github)[_-].*token$/i.test(name));
  return canTokenWrite(job) || tokens.some(([, { text }]) => SECRET.test(text));
}

function findCredential(field: Field, job: Job): string | undefined {
  return SECRET.exec(field.text)?.[0] ?? (canTokenWrite(job) ? JOB_TOKEN.exec(field.text)?.[0] : undefined);
}

function findLeftBehind(job: Job, step: Step): Secret | undefined {
  const field = step.field.get("uses");
  if (SIGNS_IN.test(step.uses)) {
    return { field, name: step.uses, note: "leaves credentials on the runner", removal: "Sign in from another job." };
  }
  if (step.uses === "actions/checkout" && findInput(step, "persist-credentials").text !== "false") {
    const isSecret = canTokenWrite(job) || SECRET.test(findInput(step, "token", "ssh-key").text);
    const removal = "Set `persist-credentials: false` on actions/checkout.";
    return isSecret ? { field, name: step.uses, note: "stores a token that can write", removal } : undefined;
  }
  const name = STORES.test(step.run.text) ? SECRET.exec(step.text)?.[0] : undefined;
  return name
    ? { field: step.run, name, note: "is stored on the runner", removal: `Use ${name} in another job.` }
    : undefined;
}

/** The secrets that the agent's own process can read. */
export function listSecrets(job: Job, step: Step, agent: Agent): Secret[] {
  const variables = [...new Map([...job.env, ...step.env])].flatMap(([variable, field]): Secret[] => {
    const name = findCredential(field, job);
    // An endpoint or a model's name is often kept as a secret, and opens nothing.
    if (!name || /URL|ENDPOINT|MODEL|REGION/i.test(variable)) return [];
    return [{ field, name, note: "is in the agent's environment", removal: `Remove ${variable} from \`env\`.` }];
  });
  const inputs = agent.exposedInputs.flatMap((field): Secret[] => {
    const name = SECRET.exec(field.text)?.[0];
    return name ? [{ field, excerpt: name, name, note: "is in the agent's process", removal: agent.keyRemoval }] : [];
  });
  const earlier = job.steps.slice(0, job.steps.indexOf(step)).flatMap((before) => findLeftBehind(job, before) ?? []);
  const secrets = [...inputs, ...variables, ...earlier];
  if (secrets.length > 0 || agent.keyRemoval) return secrets;
  return [{ field: agent.field, name: "the model's credential", note: "is in the agent's process" }];
}
