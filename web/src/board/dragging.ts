import {
  draggable,
  dropTargetForElements,
  monitorForElements,
} from "@atlaskit/pragmatic-drag-and-drop/adapter/element-adapter";
import { useEffect, useRef, useState } from "react";
import type { Card, Column } from "../api/types";
import { verbOfMove } from "../asks/controls";
import { destinationsOf, offerOf } from "../card/actions";
import { moveCard } from "../card/drive";
import { COLUMNS } from "../card/vocabulary";
import { cards } from "../live/cards";
import { createStore, useStore } from "../state/store";
import { toast } from "../ui/toasts";
import type { Edge } from "./order";
import { putBeside } from "./reorder";

const draggedId = createStore("");
/** A drop answers the ask that the card showed when the drag began, and no other. */
let asksAtStart: Card["asks"] = [];
const asDragged = (card?: Card) => card && { ...card, asks: asksAtStart };
/** Where in Backlog the dragged card would go. */
const slot = createStore<{ id: string; edge: Edge } | undefined>(undefined);

function accepts(card: Card, column: Column): boolean {
  return column === "archive" ? card.actions.includes("archive") : destinationsOf(card).includes(column);
}

/** Words for a refusal. Whether a column refuses is the server's say, in `move_targets`. */
function refusal(card: Card, column: Column): string {
  const why = column === "in_progress" && offerOf(card, "start", "resume")?.why;
  if (why) return `${why.message}. ${why.hint}`;
  return COLUMNS[column].refusal ?? `This card cannot go to ${COLUMNS[column].label} now.`;
}

/** What to say over a column while a card is dragged. */
function remark(card: Card, column: Column): string | undefined {
  if (!accepts(card, column)) return refusal(card, column);
  if (column === "in_progress" && card.asks[0]) return `Drop to ${verbOfMove(card.asks[0])}`;
  const launch = column === "in_progress" && offerOf(card, "start", "resume");
  return launch ? `Drop to ${launch.action} it` : undefined;
}

/** The slot nearest to the pointer, among the cards that the column has drawn. */
function slotAt(column: Element, y: number) {
  const tiles = [...column.querySelectorAll<HTMLElement>("[data-card-id]")];
  const below = tiles.find((tile) => {
    const { top, height } = tile.getBoundingClientRect();
    return y < top + height / 2;
  });
  const id = (below ?? tiles.at(-1))?.dataset.cardId;
  return id ? ({ id, edge: below ? "top" : "bottom" } as const) : undefined;
}

// One monitor for the page: a card's own handlers would be lost if it changed column during the drag.
monitorForElements({
  onGenerateDragPreview({ source }) {
    asksAtStart = cards.get().get(String(source.data.id))?.asks ?? [];
  },
  onDragStart: ({ source }) => draggedId.set(String(source.data.id)),
  onDrag({ location: { current } }) {
    const [target] = current.dropTargets;
    slot.set(target?.data.column === "backlog" ? slotAt(target.element, current.input.clientY) : undefined);
  },
  onDrop({ source, location: { current } }) {
    draggedId.set("");
    slot.set(undefined);
    const card = asDragged(cards.get().get(String(source.data.id)));
    const [target] = current.dropTargets;
    if (!card || !target) return;
    const column = target.data.column as Column;
    const place = column === "backlog" && !card.blocked && slotAt(target.element, current.input.clientY);
    if (column !== card.column) {
      if (!accepts(card, column))
        return toast({ text: `Not moved to ${COLUMNS[column].label}.`, hint: refusal(card, column) });
      moveCard(card, column);
    }
    if (place) putBeside(card, place.id, place.edge);
  },
});

export function useDraggable(id: string, enabled: boolean) {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    if (ref.current && enabled) return draggable({ element: ref.current, getInitialData: () => ({ id }) });
  }, [id, enabled]);
  return {
    ref,
    dragging: useStore(draggedId, (dragged) => dragged === id),
    edge: useStore(slot, (now) => (now?.id === id ? now.edge : undefined)),
  };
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
  const card = asDragged(useStore(cards, (all) => all.get(dragged)));
  if (!card || card.column === column) return { ref };
  const state = accepts(card, column) ? (over ? "over" : "accepts") : "refuses";
  return { ref, state, remark: remark(card, column) };
}
