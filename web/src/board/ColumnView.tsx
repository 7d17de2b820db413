import { Ban, BrushCleaning, Play, Plus } from "lucide-react";
import { memo, useMemo } from "react";
import type { Card } from "../api/types";
import { overlay } from "../app/overlay";
import { CardTile } from "../card/CardTile";
import { ColumnIcon } from "../card/StatusIcon";
import { COLUMNS } from "../card/vocabulary";
import { route } from "../navigation/navigate";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { NewTaskButton, newTask } from "../task/NewTaskButton";
import { isHub } from "../team/hub";
import { byLane, laneNamer } from "../team/lanes";
import { mayChange, team } from "../team/requests";
import { IconButton } from "../ui/IconButton";
import { CardList, type Heading } from "./CardList";
import { useDropTarget } from "./dragging";
import { type BoardColumn, needsApproval } from "./order";

/** A heading and its cards, or nothing when there are none. */
export function lane(label: string, cards: Card[]): (Card | Heading)[] {
  const heading = (
    <h3 className="lane">
      <span className="truncate">{label}</span> <span className="count">{cards.length}</span>
    </h3>
  );
  return cards.length > 0 ? [{ id: label, heading }, ...cards] : [];
}

export function waitingLanes(cards: Card[]) {
  const yourTurn = cards.filter((card) => !needsApproval(card));
  return [
    ...lane("Needs approval", cards.filter(needsApproval)),
    ...lane(isHub ? "Turn ended" : "Your turn", yourTurn),
  ];
}

export const ColumnView = memo(function ColumnView({ column, cards }: { column: BoardColumn; cards: Card[] }) {
  const { label, empty } = COLUMNS[column];
  const drop = useDropTarget<HTMLElement>(column);
  const laneOf = useStore(route, (now) => laneNamer(now.lanes));
  const rows = useMemo(() => {
    if (laneOf) return byLane(cards, laneOf).flatMap(([name, own]) => lane(name, own));
    return column === "waiting" ? waitingLanes(cards) : cards;
  }, [column, cards, laneOf]);
  return (
    <section className="column" ref={drop.ref} data-column={column} data-drop={drop.state} aria-label={label}>
      <h2 className="column-title">
        <ColumnIcon
          column={column}
          lit={column === "waiting" ? cards.some((card) => card.needs_you) : cards.length > 0}
        />
        {label} <span className="count">{cards.length}</span>
      </h2>
      <ColumnButtons column={column} />
      {cards.length === 0 ? (
        <p className="column-empty">{empty}</p>
      ) : (
        <CardList rows={rows} cardHeight={120} renderCard={(card) => <CardTile card={card} />} />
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

function ColumnButtons({ column }: { column: BoardColumn }) {
  const phone = useStore(isPhone);
  const mayAdd = useStore(team, mayChange);
  return (
    <div className="column-buttons">
      {column === "backlog" && mayAdd && !phone && (
        <IconButton icon={Plus} label="Add a task" shortcut="N" onClick={newTask} />
      )}
      {column === "done" && !isHub && (
        <IconButton
          icon={BrushCleaning}
          label="Clean up finished cards"
          shortcut="G X"
          onClick={() => overlay.set({ kind: "cleanup" })}
        />
      )}
      {/* A phone's header is full, and above the cards it would cover their answers. */}
      {phone && <NewTaskButton look="subtle" />}
    </div>
  );
}
