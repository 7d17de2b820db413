import { Archive, BellRing, Columns3, Inbox, Keyboard, ListFilter, Search } from "lucide-react";
import { useState } from "react";
import { countInbox } from "../asks/inbox";
import { useDropTarget } from "../board/dragging";
import { countNeedingYou } from "../board/order";
import { selectNextNeedingYou } from "../board/selection";
import { FilterBar } from "../filters/FilterBar";
import { isFiltered } from "../filters/match";
import { compactNumber } from "../format/numbers";
import { boardStatus, cards } from "../live/cards";
import { Link } from "../navigation/Link";
import { route } from "../navigation/navigate";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { NewTaskButton } from "../task/NewTaskButton";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { MorePages } from "./MorePages";
import { overlay } from "./overlay";

export function Header() {
  const phone = useStore(isPhone);
  const demo = useStore(boardStatus, (status) => status?.demo);
  const wantsFilters = useStore(route, (now) => isFiltered(now) || now.page === "archive");
  const [filtersOpen, setFiltersOpen] = useState(false);
  const page = useStore(route, (now) => now.page);
  const hasFilters = page === "board" || page === "archive";
  const showFilters = hasFilters && (!phone || filtersOpen || wantsFilters);

  return (
    <header className="header">
      <span className="brand wide-only">
        <img src="/icon.svg" alt="" width={20} height={20} />
        <span className="roomy-only">andon</span>
        {demo && (
          <span className="chip roomy-only" title="These cards come from generated files.">
            Demo
          </span>
        )}
      </span>
      <Pages />
      {showFilters && (
        // Once used, the row stays, or emptying the field would take it from under the finger.
        <FilterBar onUse={() => setFiltersOpen(true)} />
      )}
      <div className="header-end">
        <NeedsYou />
        {phone && !wantsFilters && hasFilters && (
          <IconButton
            icon={ListFilter}
            label="Filters"
            aria-expanded={showFilters}
            onClick={() => setFiltersOpen(!filtersOpen)}
          />
        )}
        <button
          type="button"
          className="button search-button"
          aria-label="Search"
          onClick={() => overlay.set({ kind: "palette" })}
        >
          <Search />
          <span className="roomy-only">Search</span>
          <Keys binding="Mod+k" />
        </button>
        <IconButton
          className="help-button"
          icon={Keyboard}
          label="Keyboard shortcuts"
          shortcut="?"
          onClick={() => overlay.set({ kind: "help" })}
        />
        <MorePages />
        {!phone && <NewTaskButton />}
      </div>
    </header>
  );
}

function Pages() {
  const page = useStore(route, (now) => now.page);
  const phone = useStore(isPhone);
  const archived = useStore(boardStatus, (status) => status?.archived ?? 0);
  const waiting = useStore(cards, countInbox);
  const drop = useDropTarget<HTMLAnchorElement>("archive");
  return (
    <nav className="pages" aria-label="Pages">
      <Link className="tab" to={{ page: "board", card: "" }} aria-current={page === "board" && "page"}>
        <Columns3 className="roomy-only" />
        Board
      </Link>
      <Link className="tab" to={{ page: "inbox", card: "" }} aria-current={page === "inbox" && "page"}>
        <Inbox className="roomy-only" />
        Inbox
        {waiting > 0 && <span className="inbox-count">{compactNumber(waiting)}</span>}
      </Link>
      <Link
        ref={drop.ref}
        data-drop={drop.state}
        className="tab"
        to={{ page: "archive", card: "" }}
        aria-current={page === "archive" && "page"}
      >
        {phone ? (
          <Archive role="img" aria-label="Archive" />
        ) : (
          <>
            <Archive className="roomy-only" />
            Archive
          </>
        )}
        {archived > 0 && <span className="count wide-only">{compactNumber(archived)}</span>}
      </Link>
    </nav>
  );
}

function NeedsYou() {
  const count = useStore(cards, countNeedingYou);
  if (count === 0) return null;
  const words = count === 1 ? "needs you" : "need you";
  return (
    <button
      type="button"
      className="needs-you"
      aria-label={`${count} ${words}`}
      title="Open the next card that needs you (W)"
      onClick={() => selectNextNeedingYou("open")}
    >
      <BellRing />
      {count} <span className="roomy-only">{words}</span>
    </button>
  );
}
