// The clients of hosted services. They need no address, so whatever is not plainly a question sends to the service.
import { OBSCURED, UNKNOWN } from "../../paths.ts";
import { postTo, readDiscussion } from "../../repository.ts";
import { nameSubcommand, type Program, type Programs } from "../context.ts";
import { asksVersion, useArguments } from "../local.ts";
import { Options, toSet } from "../options.ts";
import { isDryRun, isSendingName } from "../sending.ts";
import { findPushTarget } from "./remotes.ts";

const ASKS =
  /^(?:get|list|ls|describe|show|view|status|logs?|whoami|version|help|top|explain|diff|dev|types|tail|info|inspect|validate|lint|kustomize|current|wait|api-resources|cluster-info)(?:-|$)/;
/** What follows one of these is a name, even if it reads as a question. */
const CHANGES =
  /^(?:create|run|exec|apply|add|set|put|cp|copy\w*|mv|move\w*|sync|update|patch|edit|replace|label|annotate|note|comment|new|init|import|invoke|call|start|debug|write|api)(?:[-:]|$)/;
const SHOWS_SECRETS = /secret|token|credential|password|^(?:env|config|vault|keys?|read|item|variables?)$/;
const VALUES = "-n --namespace --profile --region --context --project -o --output -l --selector";

const service: Program = (args, shell) => {
  const { footprint } = shell;
  if (asksVersion(args) || args.at(-1) === "--help") return undefined;
  const options = new Options(args, VALUES);
  const words = options.operands.slice(0, 4);
  const isPlainSetting = /^config (?:current-context|get-contexts|get(?:-value)? (?:project|account))$/.test(
    words.join(" "),
  );
  const showsSecrets = words.some((word) => SHOWS_SECRETS.test(word)) && !words.includes("list") && !isPlainSetting;
  if (showsSecrets || options.has("--with-decryption --show-token")) footprint.readSecret();
  // The big clouds' first word is a product, such as `run` or `deploy`.
  const start = toSet("aws gcloud az").has(footprint.program) && !ASKS.test(words[0] ?? "") ? 1 : 0;
  const verb = words.slice(start, 3).find((word) => ASKS.test(word) || CHANGES.test(word) || isSendingName(word)) ?? "";
  const isKubernetes = footprint.program === "kubectl";
  const onlyTries = isKubernetes && verb === "apply" && isDryRun(args);
  nameSubcommand(words[0], shell);
  if (!ASKS.test(verb) && !onlyTries) footprint.runUnseen();
  // A label's name looks like a host and a path.
  const given = args.filter(
    (word, at) => !(isKubernetes && /^(?:-l|--selector)$/.test(args[at - 1] ?? "") && /^\w/.test(word)),
  );
  if (!shell.appliesPolicyToUnknown()) useArguments(given, shell, false);
};

const GLAB_TEXTS =
  "-t --title -d --description -m --message -l --label -a --assignee -b --target-branch -s --source-branch";
const GLAB_POSTS = `${GLAB_TEXTS} -y --yes -f --fill --draft --ready --push --no-editor --remove-source-branch --squash-before-merge`;

/** GitLab's client. Its threads and logs are outsiders' text, and with no repository named it posts to the checkout's. */
const glab: Program = (args, shell) => {
  const { footprint, scope } = shell;
  const options = new Options(args, `${GLAB_TEXTS} -R --repo`);
  const [group = "", action = "", thread = "0"] = options.operands;
  if (group === "auth" && args.some((word) => /^-\w*t/.test(word))) footprint.readSecret();
  if (!toSet("issue mr ci api").has(group) || args.at(-1) === "--help") return service(args, shell);
  const isMoved = [...scope.variables.keys()].some((name) => /^(?:GITLAB|GLAB|GL)_|REMOTE/.test(name));
  const isOwn = !isMoved && !options.has("-R --repo") && /^(?:\d+|\?)$/.test(thread);
  if (isOwn && toSet("create note comment update close reopen merge").has(action) && options.hasOnly(GLAB_POSTS)) {
    for (const word of [group, action]) nameSubcommand(word, shell);
    return postTo(footprint, findPushTarget(shell), [...args, shell.stdin]);
  }
  const onlyReads = isOwn && toSet("trace retry checkout").has(action);
  if (onlyReads) nameSubcommand(group, shell);
  else service(args, shell);
  readDiscussion(footprint, options.has("-R --repo") ? UNKNOWN : undefined);
  if (action === "checkout") footprint.note.fork = "checked out";
  return OBSCURED;
};

export const SERVICE_PROGRAMS: Programs = [
  ["aws gcloud gsutil az kubectl rclone vercel netlify flyctl heroku firebase wrangler doctl railway", service],
  ["glab", glab],
];
