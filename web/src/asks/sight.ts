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

// This runs before the change is drawn. Two frames later, the lists have measured and placed their rows.
cards.subscribe(() => {
  if (views.size === 0 || document.hidden) return;
  const bottom = (view: View) => view.element.getBoundingClientRect().bottom;
  const before = [...views].map((view) => [view, bottom(view)] as const);
  requestAnimationFrame(() =>
    requestAnimationFrame(() => {
      for (const [view, was] of before) if (Math.abs(bottom(view) - was) > 2) view.unsettle();
    }),
  );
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
