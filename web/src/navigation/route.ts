import { isHub } from "../team/hub";

export const PAGE_NAMES = {
  board: "Board",
  inbox: "Inbox",
  archive: "Archive",
  audit: "Audit",
  search: "Search",
  usage: "Usage",
  settings: "Settings",
};
export const TAB_NAMES = {
  conversation: "Conversation",
  terminal: "Terminal",
  changes: "Changes",
  "pull-request": "Pull request",
  timeline: "Timeline",
  comments: "Comments",
};

export type Page = keyof typeof PAGE_NAMES;
export type Tab = keyof typeof TAB_NAMES;

export const TABS = (Object.keys(TAB_NAMES) as Tab[]).filter((tab) => isHub || tab !== "comments");

/** The filters of the audit trail. `since` and `until` are days, as 2026-05-15. */
export const NO_AUDIT_FILTERS = { text: "", kind: "", actor: "", card: "", since: "", until: "" };
export type AuditFilters = typeof NO_AUDIT_FILTERS;

/** All that the address holds. An empty string is "not set". */
export interface Route {
  /** The page, which stays behind an open card. */
  page: Page;
  card: string;
  tab: Tab;
  /** The subagent whose conversation shows. */
  agent: string;
  /** The id of the entry that the conversation opens at. */
  at: string;
  /** Those to highlight in that entry, with spaces between them. */
  words: string;
  /** The pull request that its tab shows, as `owner/name#42`. */
  pr: string;
  /** The card fills the window, with the others as a sidebar. */
  focus: boolean;
  project: string;
  machine: string;
  /** This and the next are for a hub. */
  person: string;
  lanes: string;
  q: string;
  /** The query of the search page. Its address calls it `q` too, but it never becomes a filter of the board. */
  search: string;
  /** They are dropped on leaving that page. */
  audit: AuditFilters;
  /** What the usage page shows. `range` is `7d`, `all` or `2026-05-01..2026-05-15`, and `measure` may be `tokens`. */
  usage: { range: string; measure: string };
  /** The part of the settings to show. */
  section: string;
}

/** Whether a card can open in front of that page. */
function staysBehindCard(page: string): boolean {
  return page !== "settings";
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export function parseRoute(pathname: string, search: string): Route {
  const params = new URLSearchParams(search);
  const [, first, second = ""] = pathname.split("/");
  const card = first === "cards" ? decode(second) : "";
  const [page, tab] = [(card ? params.get("from") : first) ?? "", params.get("tab") ?? ""];
  const q = params.get("q") ?? "";
  return {
    page: Object.hasOwn(PAGE_NAMES, page) && (!card || staysBehindCard(page)) ? (page as Page) : "board",
    card,
    tab: TABS.includes(tab as Tab) ? (tab as Tab) : "conversation",
    agent: params.get("agent") ?? "",
    at: params.get("at") ?? "",
    words: params.get("words") ?? "",
    pr: params.get("pr") ?? "",
    focus: card !== "" && params.get("view") === "focus",
    project: params.get("project") ?? "",
    machine: params.get("machine") ?? "",
    person: params.get("person") ?? "",
    lanes: params.get("lanes") ?? "",
    q: page === "search" ? "" : q,
    search: page === "search" ? q : "",
    audit: Object.fromEntries(
      Object.keys(NO_AUDIT_FILTERS).map((name) => [name, params.get(name) ?? ""]),
    ) as AuditFilters,
    usage: { range: params.get("range") ?? "", measure: params.get("measure") ?? "" },
    section: params.get("section") ?? "",
  };
}

/** An entry belongs to one conversation, so it does not come along to another. */
export function changeRoute(route: Route, change: Partial<Route>): Route {
  const { card = route.card, agent = route.agent } = change;
  return { ...route, at: card === route.card && agent === route.agent ? route.at : "", ...change };
}

export function formatRoute(route: Route): string {
  const { page, card, tab, agent, at, focus, project, machine, person, lanes } = route;
  const q = page === "search" ? route.search : route.q;
  const ofCard = {
    from: page !== "board" && staysBehindCard(page) && page,
    tab: tab !== "conversation" && tab,
    agent,
    at,
    words: at && route.words,
    pr: tab === "pull-request" && route.pr,
    view: focus && "focus",
  };
  const ofPage =
    page === "audit" || page === "usage" ? route[page] : page === "settings" && !card ? { section: route.section } : {};
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries({
    project,
    machine,
    person,
    lanes,
    q,
    ...ofPage,
    ...(card ? ofCard : {}),
  })) {
    if (value) params.set(name, value);
  }
  const pagePath = page === "board" ? "/" : `/${page}`;
  const path = card ? `/cards/${encodeURIComponent(card)}` : pagePath;
  const search = params.toString();
  return search ? `${path}?${search}` : path;
}
