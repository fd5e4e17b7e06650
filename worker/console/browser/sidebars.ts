import type { ApprovalsPage, SessionsPage, SessionSummary, ShownApproval } from "../../../client/operator/replies.ts";
import { describeSubject } from "../../../client/operator/wording.ts";
import { badge, count, h, relativeTime } from "./dom.ts";
import { posts } from "./legs.ts";
import { PagedList } from "./paged-list.ts";
import { linkTo, shortId } from "./routes.ts";
import type { Row } from "./steady-list.ts";
import { preview } from "./text.ts";

/** The lists beside a pane. The first is the one whose top row opens by itself. */
export interface Sidebar {
  element: HTMLElement;
  lists: Pick<PagedList<ApprovalsPage>, "list" | "rows" | "hasMore" | "refresh">[];
}

function statusBadge({ status, outcome, rule, severity }: ShownApproval): HTMLElement {
  if (status === "pending") return badge(rule, severity === "high" ? "deny" : "");
  if (outcome?.kind === "failed" || outcome?.kind === "denied") return badge(outcome.kind, "deny");
  return status === "approved" ? badge("approved, unused", "good") : badge(status);
}

function approvalRow(approval: ShownApproval): Row {
  const { id, kind, outside, destinations, subject, target, created, answered = created } = approval;
  const places = outside.length > 0 ? outside.map(({ destination }) => destination) : destinations;
  const about =
    kind === "policy" ? "Proposed by the agent" : places.join(", ") || (subject ?? target ?? "No destination declared");
  const content = [
    h("span", "line", h("strong", "", preview(describeSubject(approval))), relativeTime(answered)),
    h("span", "line", preview(about), statusBadge(approval)),
  ];
  return { id, href: linkTo({ tab: "approvals", id }), content };
}

export function approvalsSidebar(onChange: () => void): Sidebar {
  const createList = (status: string, title: string, empty: string): PagedList<ApprovalsPage> =>
    new PagedList<ApprovalsPage>(
      {
        title,
        empty: () => empty,
        route: () => `/v1/approvals?status=${status}`,
        rowsIn: ({ approvals }) => approvals.map(approvalRow),
      },
      onChange,
    );
  const lists = [
    createList("pending", "Waiting for you", "Nothing is waiting."),
    createList("answered", "Answered", "Nothing yet."),
  ];
  return { element: h("div", "sidebar", ...lists.map(({ element }) => element)), lists };
}

function sessionRow(session: SessionSummary): Row {
  const { id, name, prompt, status, opened, events, legs, verdicts, observed } = session;
  const counts = [
    [verdicts.deny, "denied", "deny"],
    [verdicts.ask, "held", "ask"],
    [verdicts.approved, "approved", "good"],
    [observed.deny + observed.ask, "would be refused", "ask"],
  ] as const;
  const badges = counts.map(([calls, what, tone]) => calls > 0 && badge(`${calls} ${what}`, tone));
  const title = h("strong", "", name === null ? h("code", "", shortId(id)) : preview(name));
  const lit = posts({ untrusted: legs.untrusted !== null, private: legs.private !== null });
  const content = [
    h("span", "line", title, lit, relativeTime(opened)),
    h("span", "line", preview(prompt ?? "No prompt")),
    h("span", "line", h("span", "", count(events, "event")), ...badges, status !== "active" && badge(status)),
  ];
  return { id, href: linkTo({ tab: "sessions", id }), content };
}

export function sessionsSidebar(onChange: () => void): Sidebar {
  const search = h("input", { type: "search", "aria-label": "Search sessions", placeholder: "Name, prompt or id" });
  const choices = { "": "All", deny: "Denied", ask: "Held" };
  const options = Object.entries(choices).map(([value, label]) => Object.assign(h("option", "", label), { value }));
  const verdict = h("select", { "aria-label": "Verdict" }, ...options);
  const filters = (): string[][] =>
    Object.entries({ q: search.value.trim(), verdict: verdict.value }).filter(([, value]) => value);
  const list = new PagedList<SessionsPage>(
    {
      title: "Newest first",
      empty: () => (filters().length > 0 ? "No session matches." : "No sessions yet."),
      route: () => `/v1/sessions?${new URLSearchParams(filters()).toString()}`,
      rowsIn: ({ sessions }) => sessions.map(sessionRow),
    },
    onChange,
  );
  const form = h("div", { class: "filters", role: "search" }, search, verdict);
  form.addEventListener("input", onChange);
  return { element: h("div", "sidebar", form, list.element), lists: [list] };
}
