/** Where the person is. It lives in the URL's fragment, so that Back and links work. */
export interface Place {
  tab: "approvals" | "sessions";
  id?: string;
  /** A call of the session to open. */
  call?: string;
}

const ID = /^[\w-][\w.-]*$/;

export function linkTo({ tab, id, call }: Place): string {
  return `#${tab}${id ? `/${id}` : ""}${call ? `?${new URLSearchParams({ call }).toString()}` : ""}`;
}

export function currentPlace(): Place {
  const [path = "", query] = location.hash.slice(1).split("?");
  const [tab, id = ""] = path.split("/");
  return {
    tab: tab === "sessions" ? tab : "approvals",
    id: ID.test(id) ? id : undefined,
    call: new URLSearchParams(query).get("call") ?? undefined,
  };
}

export const shortId = (session: string): string => session.slice(0, 8);
