import {
  draggable,
  dropTargetForElements,
  monitorForElements,
} from "@atlaskit/pragmatic-drag-and-drop/adapter/element-adapter";
import { useEffect, useRef, useState } from "react";
import type { Card, Column } from "../api/types";
import { editCard } from "../card/edit";
import { COLUMNS } from "../card/vocabulary";
import { cards } from "../live/cards";
import { createStore, useStore } from "../state/store";
import { toast } from "../ui/toasts";

const draggedId = createStore("");

function accepts(card: Card, column: Column): boolean {
  return column === "archive" ? card.actions.includes("archive") : card.move_targets.includes(column);
}

/** Words for a refusal. Whether a column refuses is the server's say, in `move_targets`. */
export function refusal(column: Column): string {
  return COLUMNS[column].refusal ?? `This card cannot go to ${COLUMNS[column].label} now.`;
}

// One monitor for the page: a card's own handlers would be lost if it changed column during the drag.
monitorForElements({
  onDragStart: ({ source }) => draggedId.set(String(source.data.id)),
  onDrop({ source, location }) {
    draggedId.set("");
    const card = cards.get().get(String(source.data.id));
    const column = location.current.dropTargets[0]?.data.column as Column | undefined;
    if (!card || !column || column === card.column) return;
    if (!accepts(card, column)) return toast({ text: `Not moved to ${COLUMNS[column].label}.`, hint: refusal(column) });
    void editCard(card, column === "archive" ? { type: "archive" } : { type: "move", column });
  },
});

export function useDraggable(id: string, enabled: boolean) {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    if (ref.current && enabled) return draggable({ element: ref.current, getInitialData: () => ({ id }) });
  }, [id, enabled]);
  return { ref, dragging: useStore(draggedId, (dragged) => dragged === id) };
}

export function useDropTarget<T extends HTMLElement>(column: Column) {
  const ref = useRef<T>(null);
  const [over, setOver] = useState(false);
  useEffect(() => {
    if (!ref.current) return;
    return dropTargetForElements({
      element: ref.current,
      getData: () => ({ column }),
      onDragEnter: () => setOver(true),
      onDragLeave: () => setOver(false),
      onDrop: () => setOver(false),
    });
  }, [column]);

  const dragged = useStore(draggedId);
  const verdict = useStore(cards, (all) => {
    const card = all.get(dragged);
    if (!card || card.column === column) return undefined;
    return accepts(card, column) ? "accepts" : "refuses";
  });
  return { ref, state: verdict === "accepts" && over ? "over" : verdict };
}
