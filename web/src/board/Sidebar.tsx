import { useMemo } from "react";
import { CardRow } from "../card/CardRow";
import { COLUMNS } from "../card/vocabulary";
import { CardList } from "./CardList";
import { lane, waitingLanes } from "./ColumnView";
import { type Arrangement, BY_URGENCY } from "./order";

/** The whole board as one list, beside the card in focus. */
export function Sidebar({ columns }: { columns: Arrangement }) {
  const rows = useMemo(
    () =>
      BY_URGENCY.flatMap((name) =>
        name === "waiting" ? waitingLanes(columns[name]) : lane(COLUMNS[name].label, columns[name]),
      ),
    [columns],
  );
  return (
    <nav className="sidebar" aria-label="Cards">
      <h2 className="visually-hidden">Cards</h2>
      <CardList rows={rows} cardHeight={50} renderCard={(card) => <CardRow card={card} />} />
    </nav>
  );
}
