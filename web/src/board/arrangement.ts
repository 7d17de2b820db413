import { cardMatcher } from "../filters/match";
import { cards } from "../live/cards";
import { route } from "../navigation/navigate";
import { createStore } from "../state/store";
import { arrange, type BoardColumn } from "./order";

/** The cards that pass the filters, by column and in order. */
export const arrangement = createStore(arrange([]));

/** The column that a phone shows. */
export const shownColumn = createStore<BoardColumn>("waiting");

function rearrange() {
  const shown = [...cards.get().values()].filter(cardMatcher(route.get()));
  arrangement.set(arrange(shown, arrangement.get()));
}

cards.subscribe(rearrange);
route.subscribe(rearrange);
