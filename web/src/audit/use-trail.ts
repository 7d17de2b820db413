import { useEffect, useState } from "react";
import { client, unwrap } from "../api/client";
import { asFailure, type Failure } from "../api/failure";
import type { Schemas } from "../api/types";
import { cards } from "../live/cards";
import type { AuditFilters } from "../navigation/route";
import { coalesce } from "../state/coalesce";
import { queryOf } from "./query";

export type AuditEntry = Schemas["AuditEntry"];
type Page = Schemas["AuditPage"];

const TYPING_PAUSE_MS = 120;
const REFRESH_GAP_MS = 400;
/** For events that change no card, such as a gate's. */
const POLL_MS = 3_000;

interface Trail {
  /** It stays while the answer to other filters is on its way. */
  page?: Page & { isFiltered: boolean };
  failure?: Failure;
  refresh(): void;
  showOlder(): void;
}

/** What is newly recorded may be old, as when a hook left it while no server ran. */
function withNews(shown: Page, news: Page): Page {
  const oldest = (shown.next && shown.events.at(-1)?.at) ?? "";
  const events = joined(
    news.events.filter(({ at }) => at >= oldest),
    shown.events,
  );
  return { ...shown, latest: news.latest, events: events.sort((a, b) => Date.parse(b.at) - Date.parse(a.at)) };
}

function joined(first: AuditEntry[], second: AuditEntry[]): AuditEntry[] {
  return [...new Map([...first, ...second].map((event) => [event.id, event])).values()];
}

/** Follows the events that fit the filters, for as long as the page is in sight. */
export function useTrail(filters: AuditFilters): Trail {
  const [trail, setTrail] = useState<Trail>({ refresh() {}, showOlder() {} });
  const key = JSON.stringify(queryOf(filters));
  useEffect(() => {
    let page: Page | undefined;
    let isCurrent = true;
    let lastStep = Promise.resolve();
    const read = (paging: { before?: string; after?: number }) =>
      unwrap(client.GET("/api/audit", { params: { query: { ...JSON.parse(key), ...paging } } })) as Promise<Page>;

    /** One at a time, since each builds on the page before it. */
    function step(next: () => Promise<Page | undefined>) {
      lastStep = lastStep.then(async () => {
        let failure: Failure | undefined;
        try {
          if (isCurrent) page = await next();
        } catch (error) {
          failure = asFailure(error);
        }
        if (isCurrent) setTrail({ page: page && { ...page, isFiltered: key !== "{}" }, failure, refresh, showOlder });
      });
      return lastStep;
    }
    async function catchUp() {
      const news = page && (await read({ after: page.latest }));
      return page && news && !news.next ? withNews(page, news) : read({});
    }
    async function older() {
      if (!page?.next) return page;
      const { events, next } = await read({ before: page.next });
      return { ...page, next, events: joined(page.events, events) };
    }
    const refresh = coalesce(() => step(catchUp), REFRESH_GAP_MS);
    const showOlder = () => void step(older);
    const follow = () => page && !document.hidden && refresh();

    const [first, poll] = [setTimeout(refresh, key === "{}" ? 0 : TYPING_PAUSE_MS), setInterval(follow, POLL_MS)];
    const unsubscribe = cards.subscribe(follow);
    return () => {
      isCurrent = false;
      clearTimeout(first);
      clearInterval(poll);
      unsubscribe();
    };
  }, [key]);
  return trail;
}
