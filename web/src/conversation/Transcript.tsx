import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, LoaderCircle } from "lucide-react";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useStore } from "../state/store";
import { ConversationContext, type Surroundings } from "./context";
import { EntryView } from "./EntryView";
import type { Feed } from "./feed";
import { type Row, toBlocks, toRows } from "./rows";
import { CallView, RunView } from "./ToolCall";

interface Props extends Pick<Surroundings, "folder" | "subagents" | "author"> {
  feed: Feed;
  working: boolean;
}

/** Older entries load when the reader comes this near to the top. */
const LOAD_AHEAD_PX = 800;
const AT_END_PX = 32;

function estimateHeight(row: Row | undefined): number {
  const prose = row?.type === "entry" && (row.entry.kind === "reply" || row.entry.kind === "prompt");
  return prose ? 48 + row.entry.text.length / 3 : 28;
}

/** Draws only the rows in view, holds them still while others load above, and follows the end if it is there. */
export function Transcript({ feed, folder, subagents, author, working }: Props) {
  const { pages, before, failure } = useStore(feed.state);
  const [choices, setChoices] = useState<ReadonlyMap<string, boolean>>(new Map());
  const blocks = useMemo(() => toBlocks(pages, before === null), [pages, before]);
  const rows = useMemo(() => toRows(blocks, choices), [blocks, choices]);

  // What a person unfolds must open downwards, also at the end, where the list would rather keep its last line.
  const [unfolding, setUnfolding] = useState(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: new entries end the pause
  useEffect(() => setUnfolding(false), [pages]);

  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => estimateHeight(rows[index]),
    anchorTo: "end",
    followOnAppend: true,
    scrollEndThreshold: unfolding ? -1 : AT_END_PX,
    paddingStart: 16,
    paddingEnd: 40,
    overscan: 8,
    useFlushSync: false,
  });
  useLayoutEffect(() => virtualizer.scrollToEnd(), [virtualizer]);

  // The keys that scroll should work at once. The detail holds the focus only until there is something to read.
  useEffect(() => {
    if (document.activeElement?.matches(".detail, body")) scroller.current?.focus({ preventScroll: true });
  }, []);

  const nearTop = (virtualizer.scrollOffset ?? 0) < LOAD_AHEAD_PX;
  useEffect(() => {
    const stillNear = (scroller.current?.scrollTop ?? 0) < LOAD_AHEAD_PX;
    if (nearTop && stillNear && before !== null && !failure) void feed.older(before);
  }, [feed, nearTop, before, failure]);

  const surroundings = useMemo<Surroundings>(() => {
    function toggle(key: string, open: boolean) {
      setUnfolding(true);
      setChoices((old) => new Map(old).set(key, open));
    }
    function uncut(id: string) {
      return feed.uncut(id);
    }
    return { folder, subagents, author, toggle, uncut };
  }, [feed, folder, subagents, author]);

  const lastPrompt = useMemo(
    () => rows.findLastIndex((row) => row.type === "entry" && row.entry.kind === "prompt"),
    [rows],
  );

  return (
    <ConversationContext value={surroundings}>
      <div className="transcript-frame">
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
        <section className="transcript" ref={scroller} tabIndex={0} aria-label="Messages of the conversation">
          <div className="virtual-space" style={{ height: virtualizer.getTotalSize() }}>
            {virtualizer.getVirtualItems().map(({ key, index, start }) => {
              const row = rows[index];
              return (
                <div
                  key={key}
                  ref={virtualizer.measureElement}
                  data-index={index}
                  className="virtual-row reading-width"
                  style={{ top: start }}
                >
                  {row && <RowView row={row} running={working && index > lastPrompt} />}
                </div>
              );
            })}
          </div>
        </section>
        {failure ? (
          <button type="button" className="button floating top" title={failure.message} onClick={feed.follow}>
            Some messages did not load. Try again
          </button>
        ) : (
          nearTop &&
          before !== null && (
            <LoaderCircle className="spin floating top" role="img" aria-label="Loading older messages" />
          )
        )}
        {!virtualizer.isAtEnd(LOAD_AHEAD_PX / 4) && (
          <button type="button" className="button floating bottom" onClick={() => virtualizer.scrollToEnd()}>
            <ArrowDown />
            Latest
          </button>
        )}
      </div>
    </ConversationContext>
  );
}

/** `running` says that a call without a result is still at work, and was not cut off. */
function RowView({ row, running }: { row: Row; running: boolean }) {
  if (row.type === "run") return <RunView run={row} open={row.open} />;
  return (
    <div className={row.nested ? "in-run" : undefined}>
      {row.type === "call" ? (
        <CallView rowKey={row.key} entry={row.entry} result={row.result} open={row.open} running={running} />
      ) : (
        <EntryView rowKey={row.key} entry={row.entry} open={row.open} />
      )}
    </div>
  );
}
