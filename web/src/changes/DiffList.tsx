import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useRef } from "react";
import { type Controls, FileHead, RowView } from "./RowView";
import type { Row } from "./rows";

interface Props {
  rows: Row[];
  controls: Controls;
  /** Each new one scrolls to the row that it picks. */
  jump?: (row: Row) => boolean;
  onFileAtTop(path?: string): void;
}

const HEIGHTS = { file: 37, note: 64, hunk: 28, line: 20, pair: 20, comment: 86 };

export function DiffList({ rows, controls, jump, onFileAtTop }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => HEIGHTS[rows[index]?.kind ?? "line"],
    overscan: 25,
  });
  const items = list.getVirtualItems();
  const offset = list.scrollOffset ?? 0;
  const visible = items.filter(({ end }) => end > offset + 1);
  const top = rows[visible[0]?.index ?? 0];
  const path = top?.file?.path;
  useEffect(() => onFileAtTop(path), [path, onFileAtTop]);

  // When rows come or go above, what the person is reading stays where it is.
  const before = useRef({ rows, visible, path });
  useLayoutEffect(() => {
    const last = before.current;
    before.current = { rows, visible, path };
    if (last.rows === rows || !scroller.current?.scrollTop) return;
    const indexes = new Map(rows.map((row, index) => [row.key, index]));
    const kept = last.visible.find(({ key }) => indexes.has(String(key)));
    const head = rows.findIndex((row) => row.kind === "file" && row.file.path === last.path);
    const startOf = (index = -1) => list.measurementsCache[index]?.start ?? 0;
    const stayed = kept && rows[indexes.get(String(kept.key)) ?? -1]?.file?.path === last.path;
    if (kept && (stayed || head < 0)) scroller.current.scrollTop += startOf(indexes.get(String(kept.key))) - kept.start;
    else if (head >= 0) scroller.current.scrollTop = startOf(head);
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: new rows are no reason to jump again
  useLayoutEffect(() => {
    const index = jump ? rows.findIndex(jump) : -1;
    if (index >= 0) list.scrollToIndex(index, { align: rows[index]?.kind === "file" ? "start" : "center" });
  }, [jump]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section ref={scroller} className="diff-scroll" aria-label="Diff" tabIndex={0}>
      <div className="diff-pinned">{top?.file && offset > 0 && <FileHead file={top.file} controls={controls} />}</div>
      <div className="virtual-space" style={{ height: list.getTotalSize() }}>
        {items.map(({ index, key, start }) => (
          <div key={key} ref={list.measureElement} data-index={index} className="virtual-row" style={{ top: start }}>
            <RowView row={rows[index] as Row} controls={controls} />
          </div>
        ))}
      </div>
    </section>
  );
}
