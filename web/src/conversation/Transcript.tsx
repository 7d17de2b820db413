import { ArrowDown, LoaderCircle } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { Entry } from "../api/types";
import { navigate } from "../navigation/navigate";
import { useStore } from "../state/store";
import { ConversationContext, type Surroundings } from "./context";
import { EntryView } from "./EntryView";
import type { Feed } from "./feed";
import { type Row, shows, toBlocks, toRows, turnEnds } from "./rows";
import { CallView, RunView } from "./ToolCall";
import { useAnchoredList } from "./use-anchored-list";
import { useFoundRow } from "./use-found-row";

interface Props extends Pick<Surroundings, "folder" | "subagents" | "author"> {
  feed: Feed;
  /** The entry to open at. */
  found?: Entry;
  working: boolean;
  /** Drawn below each turn that is over. `next` is the prompt that follows it. */
  turnEnd?(next: Entry | undefined): ReactNode;
}

/** More entries load when the reader comes this near to the top or the bottom. */
const LOAD_AHEAD_PX = 800;

export function Transcript({ feed, found, folder, subagents, author, working, turnEnd }: Props) {
  const { pages, before, after, adrift, failure } = useStore(feed.state);
  const [choices, setChoices] = useState<ReadonlyMap<string, boolean>>(new Map());
  const blocks = useMemo(() => toBlocks(pages, before === null, found), [pages, before, found]);
  const rows = useMemo(() => toRows(blocks, choices, { found, adrift }), [blocks, choices, found, adrift]);

  const scroller = useRef<HTMLElement>(null);
  const { list, letGoOfEnd } = useAnchoredList(scroller, rows, adrift);
  const foundIndex = useMemo(() => rows.findIndex((row) => shows(row, found)), [rows, found]);
  const { ref: foundRef, seeking } = useFoundRow(list, foundIndex, found);

  // The keys that scroll should work at once. The detail holds the focus only until there is something to read.
  useEffect(() => {
    if (document.activeElement?.matches(".detail, body")) scroller.current?.focus({ preventScroll: true });
  }, []);

  const nearTop = (list.scrollOffset ?? 0) < LOAD_AHEAD_PX;
  useEffect(() => {
    const stillNear = (scroller.current?.scrollTop ?? 0) < LOAD_AHEAD_PX;
    if (nearTop && stillNear && before !== null && !failure && !seeking) void feed.older(before);
  }, [feed, nearTop, before, failure, seeking]);

  const wantsNewer = adrift && list.isAtEnd(LOAD_AHEAD_PX);
  useEffect(() => {
    const stillNear = list.isAtEnd(LOAD_AHEAD_PX);
    if (wantsNewer && stillNear && after !== null && !failure && !seeking) void feed.newer(after);
  }, [feed, list, wantsNewer, after, failure, seeking]);

  const surroundings = useMemo<Surroundings>(() => {
    function toggle(key: string, open: boolean) {
      letGoOfEnd();
      setChoices((old) => new Map(old).set(key, open));
    }

    return { folder, subagents, author, found, toggle, uncut: feed.uncut };
  }, [feed, found, folder, subagents, author, letGoOfEnd]);

  const lastPrompt = useMemo(
    () => rows.findLastIndex((row) => row.type === "entry" && row.entry.kind === "prompt"),
    [rows],
  );

  const ends = useMemo(() => turnEnds(rows, before === null, working || adrift), [rows, before, working, adrift]);

  // An address without an entry opens at the end, however far that is, and Back returns to the entry.
  const showLatest = () => (found ? navigate({ at: "" }) : list.scrollToEnd());

  // The browser aims at the end as estimated, and stops short once the rows there are measured.
  function goToEnd(event: KeyboardEvent) {
    if (event.key !== "End" || event.target !== event.currentTarget) return;
    event.preventDefault();
    showLatest();
  }

  return (
    <ConversationContext value={surroundings}>
      <div className="transcript-frame">
        <section
          className="transcript"
          ref={scroller}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
          tabIndex={0}
          onKeyDown={goToEnd}
          aria-label="Messages of the conversation"
        >
          <div className="virtual-space" style={{ height: list.getTotalSize() }}>
            {list.getVirtualItems().map(({ key, index, start }) => {
              const row = rows[index];
              return (
                <div
                  key={key}
                  ref={list.measureElement}
                  data-index={index}
                  className="virtual-row reading-width"
                  style={{ top: start }}
                >
                  {row && (
                    <div
                      ref={index === foundIndex ? foundRef : undefined}
                      aria-current={index === foundIndex && "location"}
                    >
                      <RowView row={row} running={working && !adrift && index > lastPrompt} />
                    </div>
                  )}
                  {ends.has(index) && turnEnd?.(ends.get(index))}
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
        {(adrift || !list.isAtEnd(LOAD_AHEAD_PX / 4)) && (
          <button type="button" className="button floating bottom" onClick={showLatest}>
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
