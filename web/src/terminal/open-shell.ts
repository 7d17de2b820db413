import type { Card } from "../api/types";
import { openCard } from "../navigation/navigate";

export function openShell(card: Card) {
  openCard(card.id, "terminal");
}
