// The card that keys act on. It is an id and not the DOM's focus, because a card's element comes and goes as its
// column scrolls and as it moves.

import type { Card } from "../api/types";
import { shownArchive } from "../archive/pages";
import { inboxOf } from "../asks/inbox";
import { NO_FILTERS } from "../filters/match";
import { cards } from "../live/cards";
import { navigate, openCard, route } from "../navigation/navigate";
import { stepThroughResults } from "../search/step";
import { isPhone } from "../state/environment";
import { createStore } from "../state/store";
import { toast } from "../ui/toasts";
import { arrangement, shownColumn } from "./arrangement";
import { BOARD_COLUMNS, BY_URGENCY, countNeedingYou } from "./order";
import { type Direction, type Grid, step, successor } from "./step";

export const selectedId = createStore("");

/** Asks the list that holds this card to scroll to it, and the card to take the focus. Empty once that is done. */
export const revealId = createStore("");

/** A phone stays on its column. */
export function selectInPlace(id: string) {
  selectedId.set(id);
  revealId.set(id);
}

export function select(id: string) {
  selectInPlace(id);
  const column = BOARD_COLUMNS.find((name) => name === cards.get().get(id)?.column);
  if (column) shownColumn.set(column);
}

function byUrgency(): Card[] {
  return BY_URGENCY.flatMap((column) => arrangement.get()[column]);
}

function listed(): Card[] {
  const { page } = route.get();
  if (page === "inbox") return inboxOf(cards.get());
  if (page === "archive") return shownArchive.get();
  return page === "board" ? byUrgency() : [];
}

function grid(): Grid {
  const { page, focus } = route.get();
  const oneList = page !== "board" || (focus && !isPhone.get());
  const columns = oneList ? [listed()] : BOARD_COLUMNS.map((column) => arrangement.get()[column]);
  return columns.map((column) => column.map((card) => card.id));
}

/** The open card, or else the selected one if it is on the page. */
export function currentCard(): Card | undefined {
  const open = route.get().card;
  return open ? cards.get().get(open) : listed().find((card) => card.id === selectedId.get());
}

/** An open detail follows the selection. */
function goTo(id: string | undefined) {
  if (!id) return;
  select(id);
  if (route.get().card) openCard(id);
}

export function selectFirst() {
  goTo(listed()[0]?.id);
}

export function moveSelection(direction: Direction) {
  if (route.get().page === "search") return stepThroughResults(direction === "up" || direction === "left" ? -1 : 1);
  goTo(step(grid(), route.get().card || selectedId.get(), direction) ?? listed()[0]?.id);
}

/** Call before a card leaves the page, so that the next key press finds its neighbour. */
export function passSelectionOn(id: string) {
  if (selectedId.get() === id && !route.get().card) select(successor(grid(), id) ?? "");
}

export function selectNextNeedingYou(then: "open" | "select") {
  if (countNeedingYou(cards.get()) === 0) return toast({ text: "Nothing needs you." });
  // The count in the header ignores the filters, so they give way when they hide all of it.
  if (!byUrgency().some((card) => card.needs_you)) navigate(NO_FILTERS);
  navigate({ page: "board" });
  const all = byUrgency();
  const here = all.findIndex((card) => card.id === (route.get().card || selectedId.get()));
  const next = [...all.slice(here + 1), ...all].find((card) => card.needs_you);
  goTo(next?.id);
  if (next && then === "open") openCard(next.id);
}
