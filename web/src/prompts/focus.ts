import type { Card } from "../api/types";
import { openCard } from "../navigation/navigate";
import { createStore } from "../state/store";

/** The card whose reply box should take the focus as soon as it is drawn. */
export const replyWanted = createStore("");

export function startReply(card: Card) {
  replyWanted.set(card.id);
  openCard(card.id, "conversation");
}
