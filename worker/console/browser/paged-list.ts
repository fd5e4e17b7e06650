import { request } from "./api.ts";
import { button, h, update } from "./dom.ts";
import { SteadyList, type Row } from "./steady-list.ts";

/** Reads up to `pages` pages of a list route, which has a query already. */
async function readPages<Page extends { next: number | null }>(route: string, pages: number): Promise<Page[]> {
  const read = [await request<Page>(route)];
  for (let next = read[0]?.next; next != null && read.length < pages; next = read.at(-1)?.next) {
    read.push(await request<Page>(`${route}&cursor=${next}`));
  }
  return read;
}

export interface ListSource<Page> {
  title: string;
  /** What stands in an empty list. */
  empty(): string;
  route(): string;
  rowsIn(page: Page): Row[];
}

/** A list in the side bar, of as many pages as the person has asked for. */
export class PagedList<Page extends { next: number | null }> {
  readonly element: HTMLElement;
  readonly list = new SteadyList();
  rows: Row[] = [];
  hasMore = false;
  readonly #source: ListSource<Page>;
  readonly #foot = h("div", "foot");
  #pages = 1;

  constructor(source: ListSource<Page>, onMore: () => void) {
    this.#source = source;
    const more = button("Show more", "more", () => {
      this.#pages++;
      onMore();
    });
    this.element = h(
      "nav",
      { "aria-label": source.title },
      h("h2", "", source.title),
      this.list.element,
      this.#foot,
      more,
    );
  }

  async refresh(): Promise<void> {
    const route = this.#source.route();
    const pages = await readPages<Page>(route, this.#pages);
    // The person changed the filter meanwhile, and another refresh is on its way.
    if (route !== this.#source.route()) return;
    this.rows = pages.flatMap((page) => this.#source.rowsIn(page));
    this.hasMore = pages.at(-1)?.next !== null;
    this.list.show(this.rows);
    this.element.classList.toggle("has-more", this.hasMore);
    update(this.#foot, this.rows.length === 0 && this.#source.empty());
  }
}
