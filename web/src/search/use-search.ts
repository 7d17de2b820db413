import { useEffect, useState } from "react";
import { api, client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";
import { counted } from "../format/numbers";
import { boardStatus, cards, removedCards } from "../live/cards";
import { connection } from "../live/socket";
import { coalesce } from "../state/coalesce";
import { useStore } from "../state/store";
import { isHub } from "../team/hub";
import { type Hit, hitOfCard, toHits } from "./hits";
import { createSearcher, type Found, type Question } from "./searcher";

/** More would not fit in an address. */
export const LONGEST_QUERY = 1_000;
const REFRESH_GAP_MS = 600;
/** After this, the person is told that what shows is not the answer yet. */
const SLOW_MS = 400;

const MOST_NAMED = 5;

function gapsIn({ unanswered, status_only: statusOnly }: Schemas["TeamSearch"]): string {
  const rest = unanswered.length > MOST_NAMED ? ` and ${unanswered.length - MOST_NAMED} more` : "";
  const silent = unanswered.length > 0 && `No answer from ${unanswered.slice(0, MOST_NAMED).join(", ")}${rest}.`;
  const closed = statusOnly > 0 && `Not searched: ${counted(statusOnly, "machine")} with only status shared.`;
  return [silent, closed].filter(Boolean).join(" ");
}

async function find({ q: typed, limit }: Question): Promise<Found> {
  const q = [...typed].slice(0, LONGEST_QUERY).join("");
  const params = { query: { q, limit } };
  const { results, gaps } = isHub
    ? await unwrap(client.GET("/api/team/search", { params })).then((found) => ({ ...found, gaps: gapsIn(found) }))
    : { results: await unwrap(client.GET("/api/search", { params })), gaps: undefined };
  if (results.length > 0) return { hits: toHits(results), more: results.length === limit, gaps };
  // The index knows no ids and no middles of words. The board's own cards are matched for those in the page.
  const archived = await api.cards({ column: "archive", q, limit });
  return { hits: archived.map(hitOfCard), more: archived.length === limit, gaps };
}

const isIndexReady = async () =>
  isHub ||
  unwrap(client.GET("/api/index")).then(
    ({ ready }) => ready,
    () => true,
  );

/** Asks at each key, and again while the index catches up. `merge` joins two answers to one query. */
export function useSearch(q: string, limit: number, merge: (old: Hit[], fresh: Hit[]) => Hit[]) {
  const [searcher] = useState(() => createSearcher(find, merge));
  useEffect(() => void searcher.ask({ q, limit }), [searcher, q, limit]);

  useEffect(() => {
    let shown = true;
    const catchUp = coalesce(async () => {
      if (!shown) return;
      const ready = await isIndexReady();
      await searcher.refresh();
      if (!ready) catchUp();
    }, REFRESH_GAP_MS);
    catchUp();
    const stops = [
      boardStatus.subscribe(() => boardStatus.get()?.indexing && catchUp()),
      removedCards.subscribe(() => searcher.drop(removedCards.get())),
      connection.subscribe(() => connection.get() === "live" && catchUp()),
      // What was not found may just have been said.
      cards.subscribe(
        () => !isHub && searcher.state.get().question.q && searcher.state.get().hits.length === 0 && catchUp(),
      ),
    ];
    return () => {
      shown = false;
      for (const stop of stops) stop();
    };
  }, [searcher]);

  const answer = useStore(searcher.state);
  const pending = answer.question.q !== q || answer.question.limit !== limit;
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = pending ? setTimeout(() => setSlow(true), SLOW_MS) : undefined;
    return () => {
      clearTimeout(timer);
      setSlow(false);
    };
  }, [pending]);
  return { ...answer, pending, slow, retry: searcher.refresh };
}
