import type { Card } from "../api/types";
import { cards } from "../live/cards";
import { openCard, route } from "../navigation/navigate";
import { createStore } from "../state/store";

export const CLAUDE = "claude";

/** The terminal that was last picked, by card. Each pick is a new object, so picking one again is seen too. */
export const choices = createStore<Record<string, { terminal: string }>>({});

/**
 * Whether the next terminal to appear takes the keyboard. Not after a step to another card or tab by key: the next
 * `j` would go to Claude, and the next `1` would say Yes at a permission dialog.
 */
export const wantsFocus = createStore(true);

let byKey = false;
for (const type of ["keydown", "pointerdown"]) {
  addEventListener(type, () => (byKey = type === "keydown"), { capture: true });
}

let before = route.get();
route.subscribe(() => {
  const now = route.get();
  // An address may name its card by a session id, which then gives way to the card's own.
  const isStep = before.tab === "terminal" && cards.get().has(before.card) && before.card !== now.card;
  wantsFocus.set(!byKey && !isStep);
  before = now;
});

export function showTerminal(card: string, terminal: string) {
  openCard(card, "terminal");
  wantsFocus.set(true);
  choices.set({ ...choices.get(), [card]: { terminal } });
}

/** A card that waits at a dialog shows that, and not the shell that was last used. */
export function openTerminal({ id, blocked }: Card) {
  showTerminal(id, blocked ? CLAUDE : (choices.get()[id]?.terminal ?? CLAUDE));
}

export function forgetChoice(card: string) {
  const { [card]: _, ...others } = choices.get();
  choices.set(others);
}
