import { GitFork, LocateFixed, SearchX } from "lucide-react";
import type { Card, Entry } from "../api/types";
import { day, timeOfDay } from "../format/time";
import { showMatch } from "../search/open";
import { chooseTurn } from "./lineage";
import { Control } from "./TurnControls";

/** Above a conversation that a search opened. The end of the entry's turn, with its controls, may be far below. */
export function FoundBar({ card, entry }: { card: Card; entry: Entry }) {
  const fork = () => chooseTurn({ card, purpose: "fork", holding: entry });
  return (
    <div className="found-bar reading-width">
      <button type="button" className="button subtle" title="Scroll to the match" onClick={showMatch}>
        <LocateFixed />
        <span className="truncate">Match{entry.at && ` of ${day(entry.at)}, ${timeOfDay(entry.at)}`}</span>
      </button>
      {!card.mounted && <Control card={card} action="fork" icon={GitFork} label="Fork from this turn" run={fork} />}
    </div>
  );
}

export function LostBar() {
  return (
    <div className="checkpoint-bar reading-width" role="status">
      <SearchX />
      <p>
        That message is no longer in this conversation: a checkpoint set it aside, or its file was replaced. This is the
        end.
      </p>
    </div>
  );
}
