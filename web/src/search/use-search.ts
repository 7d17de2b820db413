import { useEffect, useState } from "react";
import { api, client, unwrap } from "../api/client";
import { boardStatus, cards, removedCards } from "../live/cards";
import { connection } from "../live/socket";
import { coalesce } from "../state/coalesce";
import { useStore } from "../state/store";
import { type Hit, hitOfCard, toHits } from "./hits";
import { createSearcher, type Found, type Question } from "./searcher";

/** More would not fit in an address. */
export const LONGEST_QUERY = 1_000;
const REFRESH_GAP_MS = 600;
/** After this, the person is told that what shows is not the answer yet. */
const SLOW_MS = 400;

async function find({ q: typed, limit }: Question): Promise<Found> {
  const q = [...typed].slice(0, LONGEST_QUERY).join("");
  const results = await unwrap(client.GET("/api/search", { params: { query: { q, limit } } }));
  if (results.length > 0) return { hits: toHits(results), more: results.length === limit };
  // The index knows no ids and no middles of words. The board's own cards are matched for those in the page.
  const archived = await api.cards({ column: "archive", q, limit });
  return { hits: archived.map(hitOfCard), more: archived.length === limit };
}

const isIndexReady = () =>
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
      cards.subscribe(() => searcher.state.get().question.q && searcher.state.get().hits.length === 0 && catchUp()),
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
