import { ChevronDown, ChevronUp, GitFork, LocateFixed, SearchX } from "lucide-react";
import type { Card, Entry } from "../api/types";
import { day, timeOfDay } from "../format/time";
import { showMatch, stepThroughMatches } from "../search/open";
import { IconButton } from "../ui/IconButton";
import { chooseTurn } from "./lineage";
import type { Scan } from "./scan";
import { Control } from "./TurnControls";

interface Props {
  card: Card;
  at: string;
  /** The entry of the id `at`, once it has loaded. */
  entry?: Entry;
  matches?: Scan;
}

/** Above a conversation that a search opened. The end of the entry's turn, with its controls, may be far below. */
export function FoundBar({ card, at, entry, matches }: Props) {
  const fork = () => entry && chooseTurn({ card, purpose: "fork", holding: entry });
  const count = matches && ` ${matches.ids.indexOf(at) + 1} of ${matches.ids.length}${matches.complete ? "" : "+"}`;
  return (
    <div className="found-bar reading-width">
      {matches && matches.ids.length > 1 && (
        <>
          <IconButton icon={ChevronUp} label="Previous match" shortcut="<" onClick={() => stepThroughMatches(-1)} />
          <IconButton icon={ChevronDown} label="Next match" shortcut=">" onClick={() => stepThroughMatches(1)} />
        </>
      )}
      <button type="button" className="button subtle found-match" title="Scroll to the match" onClick={showMatch}>
        <LocateFixed />
        <span className="truncate">
          <span aria-live="polite">Match{count}</span>
          {entry?.at && <span className="quiet wide-only">{` · ${day(entry.at)}, ${timeOfDay(entry.at)}`}</span>}
        </span>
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
