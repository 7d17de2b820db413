// The archive is too large to send live, so the page asks for as much of it as has been scrolled to.

import { api } from "../api/client";
import { asFailure, type Failure } from "../api/failure";
import type { Card } from "../api/types";
import { type Filters, NO_FILTERS } from "../filters/match";
import { cards, pendingEdits } from "../live/cards";
import { coalesce } from "../state/coalesce";
import { createStore } from "../state/store";

const PAGE_SIZE = 100;
const REQUEST_GAP_MS = 150;

interface Loaded {
  cards: Card[];
  /** What `cards` were asked for with. Null before the first answer. */
  filters: Filters | null;
  complete: boolean;
  failure?: Failure;
}

export const archivedCards = createStore<Loaded>({ cards: [], filters: null, complete: false });

/** The loaded cards as they are now, without those that are on their way back to the board. */
export const shownArchive = createStore<Card[]>([]);

function updateShown() {
  const restoring = pendingEdits.get().flatMap(({ cardId, edit }) => (edit.type === "restore" ? cardId : []));
  const next = archivedCards
    .get()
    .cards.map((card) => {
      const live = cards.get().get(card.id);
      return live && live.seq >= card.seq ? live : card;
    })
    .filter((card) => card.column === "archive" && !restoring.includes(card.id));
  const old = shownArchive.get();
  if (next.length !== old.length || next.some((card, index) => card !== old[index])) shownArchive.set(next);
}

archivedCards.subscribe(updateShown);
cards.subscribe(updateShown);

let filters = NO_FILTERS;
let stale = false;
/** A refresh and a scroll to the end can become one request, which must then do for both. */
let wantsMore = false;

/** Gets the next page or, if the archive changed, all that was loaded again: its offsets have shifted. */
const load = coalesce(async () => {
  const [asked, again, old] = [filters, stale, archivedCards.get()];
  const kept = again ? [] : old.cards;
  const reach = old.cards.length + (wantsMore ? PAGE_SIZE : 0);
  const limit = again && old.filters === asked ? Math.max(reach, PAGE_SIZE) : PAGE_SIZE;
  const query = Object.fromEntries(Object.entries(asked).filter(([, value]) => value));
  stale = false;
  wantsMore = false;
  try {
    const page = await api.cards({ ...query, column: "archive", offset: kept.length, limit });
    const unique = new Map([...kept, ...page].map((card) => [card.id, card]));
    archivedCards.set({ cards: [...unique.values()], filters: asked, complete: page.length < limit });
  } catch (error) {
    stale ||= again;
    archivedCards.set({ ...old, failure: asFailure(error) });
  }
}, REQUEST_GAP_MS);

export function refreshArchive(wanted: Filters = filters) {
  filters = wanted;
  stale = true;
  load();
}

export function loadMoreArchive() {
  if (archivedCards.get().complete) return;
  wantsMore = true;
  load();
}
