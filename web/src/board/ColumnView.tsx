import { Ban, BrushCleaning, Play, Plus } from "lucide-react";
import { memo, useMemo } from "react";
import type { Card } from "../api/types";
import { overlay } from "../app/overlay";
import { CardTile } from "../card/CardTile";
import { ColumnIcon } from "../card/StatusIcon";
import { COLUMNS } from "../card/vocabulary";
import { newTask } from "../task/NewTaskButton";
import { IconButton } from "../ui/IconButton";
import { CardList, type Heading } from "./CardList";
import { useDropTarget } from "./dragging";
import { type BoardColumn, needsApproval } from "./order";

/** A heading and its cards, or nothing when there are none. */
export function lane(label: string, cards: Card[]): (Card | Heading)[] {
  const heading = (
    <h3 className="lane">
      {label} <span className="count">{cards.length}</span>
    </h3>
  );
  return cards.length > 0 ? [{ id: label, heading }, ...cards] : [];
}

export function waitingLanes(cards: Card[]) {
  const yourTurn = cards.filter((card) => !needsApproval(card));
  return [...lane("Needs approval", cards.filter(needsApproval)), ...lane("Your turn", yourTurn)];
}

export const ColumnView = memo(function ColumnView({ column, cards }: { column: BoardColumn; cards: Card[] }) {
  const { label, empty } = COLUMNS[column];
  const drop = useDropTarget<HTMLElement>(column);
  const rows = useMemo(() => (column === "waiting" ? waitingLanes(cards) : cards), [column, cards]);
  return (
    <section className="column" ref={drop.ref} data-column={column} data-drop={drop.state} aria-label={label}>
      <h2 className="column-title">
        <ColumnIcon
          column={column}
          lit={column === "waiting" ? cards.some((card) => card.needs_you) : cards.length > 0}
        />
        {label} <span className="count">{cards.length}</span>
      </h2>
      {column === "backlog" && (
        <IconButton className="column-button wide-only" icon={Plus} label="Add a task" shortcut="N" onClick={newTask} />
      )}
      {column === "done" && (
        <IconButton
          className="column-button"
          icon={BrushCleaning}
          label="Clean up finished cards"
          shortcut="G X"
          onClick={() => overlay.set({ kind: "cleanup" })}
        />
      )}
      {cards.length === 0 ? (
        <p className="column-empty">{empty}</p>
      ) : (
        <CardList rows={rows} cardHeight={96} renderCard={(card) => <CardTile card={card} />} />
      )}
      {drop.remark && (
        <p className="column-remark">
          {drop.state === "refuses" ? <Ban /> : <Play />}
          {drop.remark}
        </p>
      )}
    </section>
  );
});
