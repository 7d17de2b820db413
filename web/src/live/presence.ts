import { isVisible } from "../state/environment";
import { createStore } from "../state/store";

/** With no key, touch or move of the mouse for this long, the person has walked away. */
const IDLE_MS = 60_000;

/** A person is at this page now: it is visible, has the focus, and was used a moment ago. */
export const isPresent = createStore(false);

let idleTimer: ReturnType<typeof setTimeout> | undefined;

function arrive() {
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => isPresent.set(false), IDLE_MS);
  isPresent.set(isVisible.get() && document.hasFocus());
}

for (const sign of ["keydown", "pointerdown", "pointermove", "wheel", "input"]) {
  addEventListener(sign, arrive, { capture: true, passive: true });
}
addEventListener("focus", arrive);
addEventListener("blur", () => isPresent.set(false));
isVisible.subscribe(arrive);
arrive();
