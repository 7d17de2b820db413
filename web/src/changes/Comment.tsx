import { ArrowDownToLine, ArrowUpToLine, Trash2 } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { createStore, type Store, useStore } from "../state/store";
import { IconButton } from "../ui/IconButton";
import { TextArea } from "../ui/TextArea";
import { toast } from "../ui/toasts";
import { type Anchor, change, type Draft, forget, replace, startOf } from "./comments";
import { numberOf } from "./lines";
import type { Row } from "./rows";

/** The comment that takes the focus when it is next drawn. Scrolling draws it again, and must not. */
export const commentToFocus = createStore<string | null>(null);

function remove(draft: Store<Draft>, anchor: Anchor) {
  const text = draft.get().texts[anchor.id];
  forget(draft, [anchor.id]);
  if (!text?.trim()) return;
  const undo = () =>
    change(draft, { anchors: [...draft.get().anchors, anchor], texts: { ...draft.get().texts, [anchor.id]: text } });
  toast({ text: "The comment was deleted.", undo });
}

export function Comment({
  row: { anchor, file, line },
  draft,
}: {
  row: Row & { kind: "comment" };
  draft: Store<Draft>;
}) {
  const text = useStore(draft, ({ texts }) => texts[anchor.id] ?? "");
  const wantsFocus = useStore(commentToFocus, (id) => id === anchor.id);
  const last = line ? numberOf(line) : anchor.line;
  const first = startOf(anchor, last);
  const place = `${anchor.removed ? "removed " : ""}${first < last ? `lines ${first}–${last}` : `line ${last}`}`;
  const startAt = (number: number) => replace(draft, { ...anchor, above: last - number });

  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!wantsFocus) return;
    commentToFocus.set(null);
    field.current?.focus();
  }, [wantsFocus]);

  function finishOnKey(event: KeyboardEvent<HTMLTextAreaElement>) {
    const finishes = event.key === "Escape" || (event.key === "Enter" && (event.metaKey || event.ctrlKey));
    if (!finishes || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.currentTarget.closest<HTMLElement>(".diff-scroll")?.focus({ preventScroll: true });
    if (!text.trim()) remove(draft, anchor);
  }

  return (
    <div className="diff-comment">
      <div className="diff-comment-head">
        <span className="truncate">
          {file ? "Comment" : anchor.path} on {place}
          {!line && !file?.folded && ", which has changed since"}
        </span>
        {line && first < last && (
          <IconButton icon={ArrowDownToLine} label="Leave out the first line" onClick={() => startAt(first + 1)} />
        )}
        {line && (
          <IconButton
            icon={ArrowUpToLine}
            label="Include the line above, or Shift-click a line"
            aria-disabled={first === 1}
            onClick={() => startAt(Math.max(1, first - 1))}
          />
        )}
        <IconButton icon={Trash2} label="Delete the comment" onClick={() => remove(draft, anchor)} />
      </div>
      {!line && <code className="truncate">{anchor.code}</code>}
      <TextArea
        className="diff-field"
        ref={field}
        aria-label={`Comment on ${place} of ${anchor.path}`}
        placeholder="What should Claude change here?"
        value={text}
        onChange={({ target }) => change(draft, { texts: { ...draft.get().texts, [anchor.id]: target.value } })}
        onKeyDown={finishOnKey}
      />
    </div>
  );
}
