import { createStore } from "./store";

// Keep the widths equal to those in the style sheets' media queries.
const narrow = matchMedia("(max-width: 720px)");

export const isPhone = createStore(narrow.matches);
narrow.addEventListener("change", () => isPhone.set(narrow.matches));

const cramped = matchMedia("(max-width: 1000px)");

/** A drawer leaves little of the board beside it. */
export const isCramped = createStore(cramped.matches);
cramped.addEventListener("change", () => isCramped.set(cramped.matches));

export const isVisible = createStore(!document.hidden);
document.addEventListener("visibilitychange", () => isVisible.set(!document.hidden));

/** One clock for every age on the page. */
export const clock = createStore(Date.now());
const tick = () => isVisible.get() && clock.set(Date.now());
setInterval(tick, 5_000);
isVisible.subscribe(tick);

/** There, Enter is the only way to start a new line. */
export const hasTouchKeyboard = matchMedia("(pointer: coarse)").matches;

export const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent);
