import type { Virtualizer } from "@tanstack/react-virtual";
import { useEffectEvent, useLayoutEffect, useState } from "react";
import type { Entry } from "../api/types";
import { route } from "../navigation/navigate";
import { matchRequests } from "../search/open";
import { useStore } from "../state/store";
import { clearMatches, distanceTo, paintMatches, scrollWithin } from "./highlight";

/**
 * Brings the entry that a search found into view, and keeps its words highlighted. `index` is its row, whose element
 * takes `ref`. While `seeking`, no rows may be added: the list aims at an index.
 */
export function useFoundRow(list: Virtualizer<HTMLElement, Element>, index: number, found: Entry | undefined) {
  const words = useStore(route, (now) => now.words);
  const requests = useStore(matchRequests);
  const [row, ref] = useState<HTMLElement | null>(null);
  const [seeking, setSeeking] = useState(found !== undefined);

  // A call's row holds its result too.
  const paint = useEffectEvent(() => {
    const part = found?.kind === "tool_result" ? row?.querySelector(".output") : row;
    return part ? paintMatches(part, words) : undefined;
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: other words are the reason to paint again
  useLayoutEffect(() => {
    if (!row) return;
    paint();
    // Code gets its colours later, in new elements.
    const observer = new MutationObserver(() => paint());
    observer.observe(row, { childList: true, characterData: true, subtree: true });
    return () => {
      observer.disconnect();
      clearMatches();
    };
  }, [row, words]);

  const aimAtRow = useEffectEvent((onSettled: () => void) => {
    const tall = (list.measurementsCache[index]?.size ?? 0) > (list.scrollElement?.clientHeight ?? 0) / 2;
    list.scrollToIndex(index, { align: tall ? "start" : "center", onSettled });
  });
  const aimAtMatch = useEffectEvent(() => {
    const match = paint();
    if (!row || !match || !list.scrollElement) return setSeeking(false);
    scrollWithin(row, match);
    list.scrollBy(distanceTo(match, list.scrollElement).top, { onSettled: () => setSeeking(false) });
  });
  const isListed = index >= 0;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each request is a reason to go there again
  useLayoutEffect(() => {
    setSeeking(isListed);
    if (!isListed) return;
    let wanted = true;
    // A font that arrives breaks the lines anew.
    aimAtRow(() => document.fonts.ready.then(() => wanted && aimAtMatch()));
    return () => {
      wanted = false;
    };
  }, [isListed, words, requests]);

  return { ref, seeking };
}
