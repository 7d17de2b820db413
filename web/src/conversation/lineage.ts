import type { Card } from "../api/types";
import { openCard } from "../navigation/navigate";

export function forkCard(card: Card, _options: { worktree: boolean }) {
  openCard(card.id, "conversation");
}

export function chooseCheckpoint(card: Card) {
  openCard(card.id, "conversation");
}

export function undoCheckpoint(card: Card) {
  openCard(card.id, "conversation");
}
