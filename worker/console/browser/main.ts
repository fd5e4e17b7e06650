import { ask, Failure, hasKey, signOut } from "./api.ts";
import { openApproval } from "./approval.ts";
import { fill, h, notice, refreshTimes } from "./dom.ts";
import { Frame } from "./frame.ts";
import type { Pane } from "./pane.ts";
import { currentPlace, linkTo, type Place } from "./places.ts";
import { poll } from "./poll.ts";
import { loadApprovals, loadSessions, Queue } from "./queues.ts";
import { openSession } from "./session.ts";
import { askForKey } from "./sign-in.ts";

if (!hasKey()) await askForKey();

const frame = new Frame();
const refreshNow = poll(refresh);
const queues = {
  approvals: new Queue("Waiting for you", "Nothing is waiting.", loadApprovals, refreshNow),
  sessions: new Queue("Newest first", "No sessions yet.", loadSessions, refreshNow),
};
const VACANT = {
  approvals: notice("All clear", "A call that a policy holds for a person will appear here."),
  sessions: notice("No sessions yet", "A session appears here as soon as a harness opens it."),
};
const sideBySide = matchMedia("(min-width: 52rem)");

let place = currentPlace();
let pane: Pane | undefined;
/** The person chose this place, so the focus follows them there. */
let wasChosen = false;

function move(chosen: boolean): void {
  place = currentPlace();
  pane = undefined;
  wasChosen = chosen;
  frame.show(place, queues[place.tab].element);
  queues[place.tab].list.select(place.id);
  fill(frame.pane);
  refreshNow();
}

function openNextApproval(): void {
  const next = queues.approvals.listing.rows.find(({ id }) => id !== place.id);
  location.hash = next?.href ?? linkTo({ tab: "approvals" });
}

async function open({ tab, call }: Place, id: string): Promise<Pane> {
  try {
    return await (tab === "approvals"
      ? openApproval(id, refreshNow, openNextApproval)
      : openSession(id, call, refreshNow));
  } catch (error) {
    if (!(error instanceof Failure && error.status === 404)) throw error;
    return { element: notice("Not found", error.message), refresh: () => Promise.resolve() };
  }
}

async function refreshPane(): Promise<void> {
  const wanted = place;
  if (!pane && wanted.id) {
    const opened = await open(wanted, wanted.id);
    if (place !== wanted) return;
    pane = opened;
    fill(frame.pane, h("a", { class: "back", href: linkTo({ tab: wanted.tab }) }, `All ${wanted.tab}`), pane.element);
    frame.pane.scrollTop = 0;
    if (wasChosen) pane.element.querySelector("h2")?.focus();
  }
  await pane?.refresh();
}

async function refreshQueues(): Promise<void> {
  const wanted = place;
  const [{ mode }] = await Promise.all([
    ask<{ mode: string }>("/health"),
    queues.approvals.refresh(),
    wanted.tab === "sessions" && queues.sessions.refresh(),
  ]);
  const { rows, hasMore } = queues.approvals.listing;
  frame.showState(rows.length > 0 ? `${rows.length}${hasMore ? "+" : ""}` : "", mode === "observe");
  if (place !== wanted || place.id) return;
  const [first] = queues[place.tab].listing.rows;
  if (!first) fill(frame.pane, VACANT[place.tab]);
  else if (sideBySide.matches) {
    history.replaceState(null, "", first.href);
    move(false);
  }
}

async function refresh(): Promise<void> {
  const outcomes = await Promise.allSettled([refreshQueues(), refreshPane()]);
  const error = outcomes.find((outcome) => outcome.status === "rejected")?.reason as Error | undefined;
  if (error instanceof Failure && error.status === 401) signOut();
  frame.showConnection(error?.message);
}

addEventListener("hashchange", () => move(true));
// Choosing the row that is open already changes no hash, but must still lead past the rest of the list.
addEventListener("click", ({ target }) => {
  if ((target as Element).closest("a")?.hash === location.hash) pane?.element.querySelector("h2")?.focus();
});
setInterval(refreshTimes, 1000);
move(false);
