import { signOut } from "./api.ts";
import { button, fill, h, logo, update } from "./dom.ts";
import { linkTo, type Place } from "./places.ts";

const OBSERVING = " Nothing is refused, held or masked. Verdicts are only recorded.";

/** All that surrounds the list and the pane: the tabs, and the state of the gateway. */
export class Frame {
  readonly pane = h("div", "pane");
  readonly #main = h("main");
  readonly #waiting = h("span", "waiting");
  readonly #tabs = {
    approvals: h("a", { href: linkTo({ tab: "approvals" }) }, "Approvals", this.#waiting),
    sessions: h("a", { href: linkTo({ tab: "sessions" }) }, "Sessions"),
  };
  readonly #live = h("span", { class: "live", role: "status" });
  readonly #banner = h("div", { class: "banner", role: "alert" });
  readonly #announcer = h("p", { class: "unseen", role: "status" });

  constructor() {
    const tabs = h("nav", { "aria-label": "Console" }, ...Object.values(this.#tabs));
    const bar = h("header", "bar", h("h1", "", logo()), tabs, this.#live, button("Sign out", "quiet", signOut));
    fill(document.body, this.#banner, bar, this.#main, this.#announcer);
  }

  show({ tab, id }: Place, queue: HTMLElement): void {
    for (const [own, link] of Object.entries(this.#tabs)) link.ariaCurrent = own === tab ? "page" : null;
    if (!queue.isConnected) fill(this.#main, queue, this.pane);
    this.#main.classList.toggle("has-pane", id !== undefined);
  }

  showState(waiting: string, isObserving: boolean): void {
    update(this.#waiting, waiting);
    update(this.#announcer, waiting && `${waiting} waiting for approval`);
    update(this.#banner, isObserving && h("strong", "", "Observe mode"), isObserving && OBSERVING);
    document.title = `${waiting && `(${waiting}) `}${isObserving ? "OBSERVE MODE · " : ""}Trifence`;
  }

  showConnection(fault?: string): void {
    this.#live.classList.toggle("down", fault !== undefined);
    update(this.#live, fault === undefined ? "Live" : `Not live. ${fault}`);
  }
}
