import { ColumnIcon } from "../card/StatusIcon";
import { COLUMNS } from "../card/vocabulary";
import { shownColumn } from "./arrangement";
import { type Arrangement, type BoardColumn, BY_URGENCY } from "./order";

/** On a phone: the columns, at the bottom where a thumb reaches. */
export function ColumnSwitcher({ columns, shown }: { columns: Arrangement; shown: BoardColumn }) {
  return (
    <nav className="column-switcher" aria-label="Columns">
      {BY_URGENCY.map((column) => {
        const cards = columns[column];
        const needsYou = cards.some((card) => card.needs_you);
        return (
          <button key={column} type="button" aria-current={column === shown} onClick={() => shownColumn.set(column)}>
            <span className="column-switcher-mark" data-tone={needsYou ? "attention" : undefined}>
              <ColumnIcon column={column} lit={column === "waiting" ? needsYou : cards.length > 0} />
              {cards.length}
            </span>
            {COLUMNS[column].label}
          </button>
        );
      })}
    </nav>
  );
}
