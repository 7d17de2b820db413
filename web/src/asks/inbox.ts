import type { Card } from "../api/types";
import { needsApproval } from "../board/order";
import type { Cards } from "../live/ledger";

/** On a hub, only what this person can answer, or what waits for them. */
const isMine = (card: Card) => !card.team || card.needs_you || card.actions.includes("answer");
const waits = (card: Card) =>
  (card.asks.length > 0 || (needsApproval(card) && card.blocked && !card.hidden)) && isMine(card);
const waitsSince = (card: Card) => Date.parse(card.asks[0]?.asked_at ?? card.since);

/** The cards that can be answered here, and then the other blocked ones. In each part the longest wait leads. */
export function inboxOf(cards: Cards): Card[] {
  const isElsewhere = (card: Card) => Number(card.asks.length === 0);
  return [...cards.values()]
    .filter(waits)
    .sort((a, b) => isElsewhere(a) - isElsewhere(b) || waitsSince(a) - waitsSince(b) || (a.id < b.id ? -1 : 1));
}

export function countInbox(cards: Cards): number {
  let count = 0;
  for (const card of cards.values()) if (waits(card)) count += Math.max(card.asks.length, 1);
  return count;
}
