// What is on the screen of each ask, and whether it has held still for long enough to be the one that a press means.

import { useEffect, useRef, useState } from "react";
import { cards } from "../live/cards";
import { connection } from "../live/socket";
import { useStore } from "../state/store";

/** As long as the usual limit for a double click. */
const SETTLE_MS = 500;

/** How much of an ask a view shows: a part, all that would be done, or that and the rules of "always allow". */
export type Extent = "part" | "content" | "rules";

interface View {
  ask: string;
  extent: Extent;
  element: HTMLElement;
  isSteady: boolean;
  unsettle(): void;
}

const views = new Set<View>();

export function viewsOf(ask: string): View[] {
  return [...views].filter((view) => {
    if (view.ask !== ask) return false;
    const { top, bottom } = view.element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
}

/** After an answer, whatever comes next must not catch the second half of a double press. */
export function unsettleAll() {
  for (const view of views) view.unsettle();
}

/** Where its lower edge is laid out, whatever is scrolling or sliding, and the state of its list. */
function placeOf({ element }: View) {
  let edge = element.offsetHeight;
  for (let box: Element | null = element; box instanceof HTMLElement; box = box.offsetParent) edge += box.offsetTop;
  const { scrollTop = 0, scrollHeight = 0 } = element.closest(".card-list, .detail-asks") ?? {};
  return { edge, scrollTop, scrollHeight };
}

function noticeMove(view: View, was: ReturnType<typeof placeOf>) {
  const now = placeOf(view);
  // A list that is scrolled to its end slides when it gets shorter.
  const hasSlid = now.scrollHeight < was.scrollHeight && now.scrollTop < was.scrollTop;
  if (views.has(view) && (hasSlid || now.edge !== was.edge)) view.unsettle();
}

// This runs before the change is drawn. Two frames later, the lists have measured and placed their rows.
cards.subscribe(() => {
  if (views.size === 0 || document.hidden) return;
  const before = [...views].map((view) => [view, placeOf(view)] as const);
  function look(framesLeft: number) {
    for (const [view, was] of before) noticeMove(view, was);
    if (framesLeft > 0) requestAnimationFrame(() => look(framesLeft - 1));
  }
  requestAnimationFrame(() => look(2));
});

/** The component must have the ask's id as its key. `isReady` says whether its buttons may answer. */
export function useSight(ask: string, extent: Extent) {
  const ref = useRef<HTMLFieldSetElement>(null);
  const [isSteady, setSteady] = useState(false);
  const isLive = useStore(connection, (now) => now === "live");
  useEffect(() => {
    if (!ref.current) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const view: View = { ask, extent, element: ref.current, isSteady: false, unsettle };
    function mark(steady: boolean) {
      view.isSteady = steady;
      setSteady(steady);
    }
    function unsettle() {
      mark(false);
      clearTimeout(timer);
      timer = setTimeout(() => mark(true), SETTLE_MS);
    }
    views.add(view);
    unsettle();
    return () => {
      views.delete(view);
      clearTimeout(timer);
    };
  }, [ask, extent]);
  return { ref, isLive, isReady: isSteady && isLive };
}
