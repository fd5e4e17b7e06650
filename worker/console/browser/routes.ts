const TABS = ["overview", "approvals", "sessions", "audit"] as const;

export type Tab = (typeof TABS)[number];

/** Where the person is. It lives in the URL's fragment, so that Back and links work. */
export interface Route {
  tab: Tab;
  id?: string;
  /** A call of the session to open. */
  call?: string;
}

const ID = /^[\w-][\w.-]*$/;

export function linkTo({ tab, id, call }: Route): string {
  return `#${tab}${id ? `/${id}` : ""}${call ? `?${new URLSearchParams({ call }).toString()}` : ""}`;
}

export function currentRoute(): Route {
  const [path = "", query] = location.hash.slice(1).split("?");
  const [tab, id = ""] = path.split("/");
  return {
    tab: TABS.find((known) => known === tab) ?? "overview",
    id: ID.test(id) ? id : undefined,
    call: new URLSearchParams(query).get("call") ?? undefined,
  };
}

export const shortId = (session: string): string => session.slice(0, 8);
