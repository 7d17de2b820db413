import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useDeferredValue, useEffect, useRef } from "react";
import type { Card } from "../api/types";
import { useStore } from "../state/store";
import { revealId } from "./selection";

export interface Heading {
  id: string;
  heading: ReactNode;
}

interface Props {
  rows: readonly (Card | Heading)[];
  /** A guess at a card's height, until it is measured. */
  cardHeight: number;
  renderCard(card: Card): ReactNode;
  onNearEnd?(): void;
}

const HEADING_HEIGHT = 32;
const OVERSCAN_ROWS = 3;
const NEAR_END_ROWS = 20;

/** A scrolling list that draws only the cards in view. Columns, the sidebar and the archive all use it. */
export function CardList({ rows, cardHeight, renderCard, onNearEnd }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  // The first paint has only the cards in view.
  const overscan = useDeferredValue(OVERSCAN_ROWS, 0);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.id ?? index, [rows]),
    estimateSize: (index) => ("heading" in (rows[index] ?? {}) ? HEADING_HEIGHT : cardHeight),
    overscan,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();

  // A card that is drawn scrolls itself into view. One that is not needs its list to come near first.
  const wanted = useStore(revealId, (id) => (id ? rows.findIndex((row) => row.id === id) : -1));
  useEffect(() => {
    const drawn = virtualizer.getVirtualItems().some((item) => item.index === wanted);
    if (wanted >= 0 && !drawn) virtualizer.scrollToIndex(wanted, { align: "center" });
  }, [wanted, virtualizer]);

  const rowsLeft = rows.length - (items.at(-1)?.index ?? 0);
  useEffect(() => {
    if (rowsLeft < NEAR_END_ROWS) onNearEnd?.();
  }, [rowsLeft, onNearEnd]);

  return (
    <div className="card-list" ref={scroller}>
      <div className="virtual-space" style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ key, index, start }) => {
          const row = rows[index];
          return (
            <div
              key={key}
              ref={virtualizer.measureElement}
              data-index={index}
              className="virtual-row"
              style={{ top: start }}
            >
              {row && ("heading" in row ? row.heading : renderCard(row))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
