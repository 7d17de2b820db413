// What the server has said about each card, and the edits that it has not answered yet. The two stay apart, so
// that rolling an edit back is only forgetting it.

import type { Ask, Card, Command, Edit } from "../api/types";
import { predict, predictAnswered } from "./predict";

export type Cards = ReadonlyMap<string, Card>;

export interface PendingEdit {
  cardId: string;
  edit: Edit | Command;
}

/** A snapshot omits the archive, so archived cards that the page has opened stay. */
export function withSnapshot(known: Cards, cards: Card[]): Cards {
  const archived = [...known.values()].filter((card) => card.column === "archive");
  return new Map([...archived, ...cards].map((card) => [card.id, card]));
}

/** Unknown archived cards are left out: a first scan can bring tens of thousands. */
export function withChange(known: Cards, cards: Card[], removed: string[]): Cards {
  const wanted = cards.filter((card) => card.column !== "archive" || known.has(card.id));
  const next = withCards(known, wanted);
  for (const id of removed) next.delete(id);
  return next;
}

/** Answers and live frames can overtake each other, so the higher `seq` wins. */
export function withCards(known: Cards, cards: Card[]): Map<string, Card> {
  const next = new Map(known);
  for (const card of cards) {
    if (card.seq >= (next.get(card.id)?.seq ?? 0)) next.set(card.id, card);
  }
  return next;
}

export function withPending(known: Cards, pending: readonly PendingEdit[]): Cards {
  if (pending.length === 0) return known;
  const shown = new Map(known);
  for (const { cardId, edit } of pending) {
    const card = shown.get(cardId);
    if (card) shown.set(cardId, predict(card, edit, shown));
  }
  return shown;
}

export function isAsked(known: Cards, { id, card_id }: Ask): boolean {
  return known.get(card_id)?.asks.some((ask) => ask.id === id) ?? false;
}

export function withAnswered(known: Cards, answered: readonly Ask[]): Cards {
  if (answered.length === 0) return known;
  const shown = new Map(known);
  for (const ask of answered) {
    const card = shown.get(ask.card_id);
    if (card && isAsked(shown, ask)) shown.set(card.id, predictAnswered(card, ask.id));
  }
  return shown;
}
