import "./board.css";
import { boardStatus } from "../live/cards";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { arrangement, shownColumn } from "./arrangement";
import { ColumnSwitcher } from "./ColumnSwitcher";
import { ColumnView } from "./ColumnView";
import { EmptyBoard } from "./EmptyBoard";
import { Motion } from "./Motion";
import { BOARD_COLUMNS } from "./order";
import { Sidebar } from "./Sidebar";

export function Board({ asSidebar }: { asSidebar: boolean }) {
  const columns = useStore(arrangement);
  const loaded = useStore(boardStatus, (status) => status !== null);
  const phone = useStore(isPhone);
  const only = useStore(shownColumn);

  if (!loaded) return null;
  if (asSidebar) return <Sidebar columns={columns} />;
  if (BOARD_COLUMNS.every((column) => columns[column].length === 0)) return <EmptyBoard />;
  return (
    <>
      <Motion arrangement={columns}>
        {(phone ? [only] : BOARD_COLUMNS).map((column) => (
          <ColumnView key={column} column={column} cards={columns[column]} />
        ))}
      </Motion>
      {phone && <ColumnSwitcher columns={columns} shown={only} />}
    </>
  );
}
