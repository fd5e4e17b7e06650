import type { JsonObject } from "../../../core/index.ts";
import type { SessionPage, ShownApproval, TimelineEntry, ValueOrigin } from "../../../client/operator/replies.ts";
import {
  HIDES_CREDENTIALS,
  PROPOSAL,
  describeOrigin,
  describeReview,
  describeSubject,
} from "../../../client/operator/wording.ts";
import { AnswerBar } from "./answer.ts";
import { request } from "./api.ts";
import { callView, outsideList } from "./call-view.ts";
import { badge, h, link, relativeTime, section, table, update, type Child } from "./dom.ts";
import { adviceView, evidenceStep, trailStep } from "./grounds.ts";
import type { Pane } from "./pane.ts";
import { shortId } from "./routes.ts";
import { fieldList, preview, previewArguments, safeName, safeText } from "./text.ts";

const SHOWS_CREDENTIALS = "This call holds what looks like a credential. It is shown here as it will be sent.";

/** `opening` is the start of the session, which has the user's prompt and, unless it is long, the evidence too. */
function trail({ evidence, session, tool }: ShownApproval, opening: TimelineEntry[]): HTMLElement {
  const events = opening.map(({ event }) => event);
  const prompt = events.find((event) => event.type === "prompt")?.text;
  const steps = evidence.map((step) => {
    const [call, another] = events.filter((event) => event.type === "call").filter(({ id }) => id === step.call);
    return evidenceStep(step, session, call && !another && previewArguments(call.args));
  });
  const first = prompt && trailStep("", "First prompt", "", preview(prompt));
  return h("ol", "trail", first, ...steps, trailStep("held", safeName(tool), "held for you"));
}

function destinationsSection({ outside, destinations, target }: ShownApproval): HTMLElement {
  const inside = destinations.filter((one) => !outside.some(({ destination }) => destination === one));
  const isUnknown = outside.length + inside.length === 0 && !target;
  return section(
    outside.length > 0 ? "Goes outside" : "Where it goes",
    outside.length > 0 && outsideList(outside),
    target && h("p", "target", safeName(target)),
    inside.length > 0 && h("p", "inside", outside.length > 0 ? "Also to " : "To ", safeName(inside.join(", "))),
    isUnknown && h("p", "warning", "Nothing says where this call goes. Read its arguments."),
  );
}

function originRow(origin: ValueOrigin, session: string): Child[] {
  const { argument, value, source, passage } = origin;
  const words = safeText(describeOrigin(origin));
  const from = source.call ? link({ tab: "sessions", id: session, call: source.call }, words) : words;
  return [safeName(argument), preview(value), h("div", "", from, passage && h("blockquote", "", safeText(passage)))];
}

/** Stored arguments have credentials masked, and an attacker can dress any data as one. So fetch what will be sent. */
async function argumentsView({ id, args, hides_credentials, status, outside }: ShownApproval): Promise<Child[]> {
  if (!hides_credentials) return [callView(args, outside)];
  const whole =
    status === "pending" &&
    (await request<{ args: JsonObject }>(`/v1/approvals/${id}/arguments`).catch(() => false as const));
  return [
    h("p", "warning", whole ? SHOWS_CREDENTIALS : HIDES_CREDENTIALS),
    callView(whole ? whole.args : args, outside),
  ];
}

async function callSections(approval: ShownApproval): Promise<Child[]> {
  const { session, values, reason, advice } = approval;
  const [args, { timeline }] = await Promise.all([
    argumentsView(approval),
    request<SessionPage>(`/v1/sessions/${session}`),
  ]);
  const origins = values.filter(({ source }) => source.kind !== "unknown").map((value) => originRow(value, session));
  return [
    destinationsSection(approval),
    section("What will be sent", ...args),
    origins.length > 0 && section("Where its values came from", table(["Argument", "Value", "Origin"], origins)),
    section("What led here", trail(approval, timeline), h("p", "reason", "The agent was told: ", safeText(reason))),
    advice && section("To allow such calls for good", ...adviceView(approval)),
  ];
}

function policySections({ args, explanation = [] }: ShownApproval): Child[] {
  return [
    section(
      "The agent proposes this policy",
      h("div", "explanation", ...[...explanation, PROPOSAL].map((line) => h("p", "", safeText(line)))),
      fieldList(args),
    ),
  ];
}

function header(approval: ShownApproval): HTMLElement {
  const { id, session, channel, rules, created, severity, subject } = approval;
  const title = h("h2", { tabindex: "-1" }, safeName(describeSubject(approval)));
  const badges = [severity === "high" && badge("high severity", "deny"), ...rules.map((rule) => badge(rule, "ask"))];
  const facts = [
    subject && h("span", "", safeText(subject)),
    h("span", "", "Session ", link({ tab: "sessions", id: session, call: approval.call }, shortId(session))),
    channel && h("span", "", `On the ${channel} channel`),
    h("span", "", "Asked ", relativeTime(created)),
    h("code", "", id),
  ];
  return h("header", "", h("div", "title", title, ...badges), h("p", "facts", ...facts));
}

export async function openApproval(id: string, onAnswer: () => void, onNext: () => void): Promise<Pane> {
  const route = `/v1/approvals/${id}`;
  const approval = await request<ShownApproval>(route);
  const body = approval.kind === "call" ? await callSections(approval) : policySections(approval);
  const answer = new AnswerBar(approval, onAnswer, onNext);
  const reviewed = h("div");
  const showReview = ({ review }: ShownApproval): void =>
    update(reviewed, review && h("p", "review", safeText(describeReview(review))));
  showReview(approval);
  return {
    element: h("article", "", header(approval), reviewed, ...body, answer.element),
    async refresh() {
      const asked = performance.now();
      const latest = await request<ShownApproval>(route);
      answer.show(latest, asked);
      showReview(latest);
    },
  };
}
