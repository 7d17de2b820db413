import { useVirtualizer } from "@tanstack/react-virtual";
import { type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Row } from "./rows";

const AT_END_PX = 32;
/** Long enough for an unfolded row to be measured. */
const UNFOLDING_MS = 250;

function estimateHeight(row: Row | undefined): number {
  const prose = row?.type === "entry" && (row.entry.kind === "reply" || row.entry.kind === "prompt");
  return prose ? 48 + row.entry.text.length / 3 : 28;
}

/**
 * A virtual list that opens at its end, follows the end while it is there, and holds still as rows load above. One that
 * is `adrift` has not come to the real end, so it follows nothing.
 */
export function useAnchoredList(scroller: RefObject<HTMLElement | null>, rows: Row[], adrift: boolean) {
  const [unfolding, setUnfolding] = useState(false);
  useEffect(() => {
    if (!unfolding) return;
    const timer = setTimeout(() => setUnfolding(false), UNFOLDING_MS);
    return () => clearTimeout(timer);
  }, [unfolding]);

  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => estimateHeight(rows[index]),
    anchorTo: "end",
    followOnAppend: true,
    scrollEndThreshold: unfolding || adrift ? -1 : AT_END_PX,
    paddingStart: 16,
    paddingEnd: 40,
    scrollPaddingStart: 16,
    overscan: 8,
    useFlushSync: false,
  });
  useLayoutEffect(() => list.scrollToEnd(), [list]);

  // A question that appears above the list makes it shorter, just when its last lines matter most.
  const height = list.scrollRect?.height ?? 0;
  const lastHeight = useRef(0);
  useLayoutEffect(() => {
    const lost = lastHeight.current - height;
    lastHeight.current = height;
    if (lost > 0 && list.isAtEnd(lost + AT_END_PX)) list.scrollToEnd();
  }, [list, height]);

  /** Call before a row unfolds. It must open downwards, also at the end, where the list would keep its last line. */
  const letGoOfEnd = useCallback(() => setUnfolding(true), []);
  return { list, letGoOfEnd };
}
