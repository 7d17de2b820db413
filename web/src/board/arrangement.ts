import { cardMatcher } from "../filters/match";
import { cards } from "../live/cards";
import { route } from "../navigation/navigate";
import { createStore } from "../state/store";
import { laneNamer } from "../team/lanes";
import { arrange, type BoardColumn } from "./order";

/** The cards that pass the filters, by column and in order. */
export const arrangement = createStore(arrange([]));

/** The column that a phone shows. */
export const shownColumn = createStore<BoardColumn>("waiting");

/** Opening a card reads it. It keeps its place until it is closed, or "next card" would skip the unread below it. */
let held: string | undefined;

function rearrange() {
  const open = route.get().card;
  if (held !== open) held = cards.get().get(open)?.needs_you ? open : undefined;
  const shown = [...cards.get().values()].filter(cardMatcher(route.get()));
  arrangement.set(arrange(shown, arrangement.get(), held, laneNamer(route.get().lanes)));
}

cards.subscribe(rearrange);
route.subscribe(rearrange);
