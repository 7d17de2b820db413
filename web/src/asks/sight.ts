// What is on the screen of each ask, and whether it has held still for long enough to be the one that a press means.

import { useEffect, useRef, useState } from "react";
import { cards } from "../live/cards";
import { connection } from "../live/socket";
import { useStore } from "../state/store";
import { useDraft } from "./drafts";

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

const listAround = ({ element }: View) => element.closest(".card-list, .detail-asks") ?? document.body;

/** All of it shows, or as much as its list has room for. */
function isInSight(view: View): boolean {
  const [own, list] = [view.element.getBoundingClientRect(), listAround(view).getBoundingClientRect()];
  const shown = Math.min(own.bottom, list.bottom) - Math.max(own.top, list.top);
  return shown > 0.9 * Math.min(own.height, list.height);
}

export const viewsOf = (ask: string) => [...views].filter((view) => view.ask === ask && isInSight(view));

/** Whatever comes next must not catch the second half of a double press. */
export function unsettleAll() {
  for (const view of views) view.unsettle();
}

/** Where its lower edge is laid out, whatever is scrolling or sliding, and the state of its list. */
function placeOf(view: View) {
  const { element } = view;
  let edge = element.offsetHeight;
  for (let box: Element | null = element; box instanceof HTMLElement; box = box.offsetParent) edge += box.offsetTop;
  const { scrollTop, scrollHeight } = listAround(view);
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
export function useSight(ask: string, most: Extent) {
  // The field for a denial stands in the place of the rules.
  const extent = useDraft(ask).denying && most === "rules" ? "content" : most;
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
