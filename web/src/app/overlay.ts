import type { Card } from "../api/types";
import { createStore } from "../state/store";

export type Overlay =
  | { kind: "palette" }
  | { kind: "help" }
  | { kind: "rename"; card: Card }
  | { kind: "menu"; card: Card; x: number; y: number; align: "start" | "end"; movesOnly: boolean };

/** The one dialog or menu that is open. It lives above the cards, so it outlasts a card that moves meanwhile. */
export const overlay = createStore<Overlay | null>(null);

export function closeOverlay() {
  overlay.set(null);
}
