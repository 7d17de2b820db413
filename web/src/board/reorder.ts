import type { Card } from "../api/types";
import { editCard } from "../card/edit";
import { arrangement } from "./arrangement";
import { type Edge, placeBeside } from "./order";
import { revealId } from "./selection";

/** Pinned cards lead whatever their order, so a card only moves among its like. */
function peersOf(card: Card): string[] {
  return arrangement.get().backlog.flatMap((other) => (other.pinned === card.pinned ? other.id : []));
}

function neighbour(card: Card, by: 1 | -1): string | undefined {
  const peers = peersOf(card);
  return peers.includes(card.id) ? peers[peers.indexOf(card.id) + by] : undefined;
}

export const canShift = (card: Card, by: 1 | -1) => neighbour(card, by) !== undefined;

export function shift(card: Card, by: 1 | -1) {
  putBeside(card, neighbour(card, by) ?? card.id, by < 0 ? "top" : "bottom");
  revealId.set(card.id);
}

export function putBeside(card: Card, other: string, edge: Edge) {
  const peers = peersOf(card);
  // Past the other kind is as far as it can go: the end of the pinned, or the start of the rest.
  const edgeOfPeers = card.pinned ? null : peers[0];
  const before = peers.includes(other) ? placeBeside(peers, card.id, other, edge) : edgeOfPeers;
  if (before !== undefined && before !== card.id) void editCard(card, { type: "reorder", before });
}
