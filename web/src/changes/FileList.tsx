import { useVirtualizer } from "@tanstack/react-virtual";
import { MessageSquare } from "lucide-react";
import { useRef, useState } from "react";
import { SearchField } from "../ui/SearchField";
import { type Anchor, belongsTo } from "./comments";
import { Counts, FileName } from "./FileName";
import type { ChangedFile } from "./lines";

interface Props {
  files: ChangedFile[];
  anchors: Anchor[];
  current?: string;
  onChoose(file: ChangedFile): void;
}

export function FileList({ files, anchors, current, onChoose }: Props) {
  const [filter, setFilter] = useState("");
  const wanted = filter.trim().toLowerCase();
  const shown = files.filter((file) => file.path.toLowerCase().includes(wanted));
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 28,
    overscan: 10,
  });

  return (
    <nav className="diff-files" aria-label="Changed files">
      <SearchField
        className="diff-filter"
        label="Filter the files"
        placeholder="Filter files"
        value={filter}
        onType={setFilter}
        onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && shown[0] && onChoose(shown[0])}
      />
      <div ref={scroller} className="diff-files-scroll">
        {shown.length === 0 && <p className="quiet">No file matches.</p>}
        <ul className="virtual-space" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const file = shown[index] as ChangedFile;
            return (
              <li
                key={file.path}
                ref={list.measureElement}
                data-index={index}
                className="virtual-row"
                style={{ top: start }}
              >
                <button type="button" aria-current={file.path === current} onClick={() => onChoose(file)}>
                  <FileName file={file} />
                  {anchors.some((anchor) => belongsTo(anchor, file)) && (
                    <MessageSquare role="img" aria-hidden={false} aria-label="has comments" className="quiet" />
                  )}
                  <Counts {...file} />
                </button>
              </li>
            );
          })}
        </ul>
      </div>
    </nav>
  );
}
