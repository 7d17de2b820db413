// What the palette and the results page both draw.

import "./search.css";
import { GitBranch, LoaderCircle } from "lucide-react";
import { ColumnIcon, StatusIcon } from "../card/StatusIcon";
import { COLUMNS } from "../card/vocabulary";
import { boardStatus, cards } from "../live/cards";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import type { Hit, Piece, Snippet } from "./hits";
import { nextStep } from "./suggestions";

const KINDS: Record<Snippet["place"]["kind"], string> = {
  title: "Title",
  prompt: "Prompt",
  reply: "Reply",
  thinking: "Thinking",
  tool_input: "Tool input",
  tool_output: "Tool output",
};

function Marked({ pieces }: { pieces: Piece[] }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the pieces of one text never move
  return pieces.map(({ text, matched }, index) => (matched ? <mark key={index}>{text}</mark> : text));
}

/** The status is the board's where it has the card: an answer's is as old as the answer. */
export function HitHead({ hit }: { hit: Hit }) {
  const card = useStore(cards, (all) => all.get(hit.id));
  return (
    <span className="hit-head">
      {card ? <StatusIcon card={card} /> : <ColumnIcon column={hit.column} />}
      <span className="hit-title truncate" dir="auto">
        <Marked pieces={hit.heading} />
      </span>
      <span className="hit-facts">
        {hit.project_name && <bdi className="truncate">{hit.project_name}</bdi>}
        {hit.branch && (
          <span className="hit-branch">
            <GitBranch />
            <bdi className="truncate">{hit.branch}</bdi>
          </span>
        )}
        <span className="unbroken">{COLUMNS[(card ?? hit).column].label}</span>
        <Age at={hit.updated_at} />
      </span>
    </span>
  );
}

export function HitLine({ label, pieces }: { label: string; pieces: Piece[] }) {
  return (
    <span className="hit-line">
      <span className="hit-kind">{label}</span>
      <span className="hit-text" dir="auto">
        <Marked pieces={pieces} />
      </span>
    </span>
  );
}

export function kindOf({ place }: Snippet): string {
  return place.agent ? "Subagent" : KINDS[place.kind];
}

/** Why the results may not be all there is yet. */
export function Progress({ slow }: { slow: boolean }) {
  const progress = useStore(boardStatus, (status) => status?.indexing);
  if (!progress) return slow && <LoaderCircle className="spin" role="img" aria-label="Searching" />;
  const percent = Math.min(99, Math.floor((100 * progress.bytes_read) / Math.max(progress.bytes_total, 1)));
  return (
    <span className="index-progress count" title="The newest sessions come first. Results fill in as it goes on.">
      Indexing {percent}%
    </span>
  );
}

/** What to do when `q` found nothing. */
export function Advice({ q }: { q: string }) {
  const indexing = useStore(boardStatus, (status) => Boolean(status?.indexing));
  const otherwise = indexing
    ? "Older sessions are still being indexed, and will show here as they are."
    : "Try fewer words or filters. A word’s first three letters are enough.";
  return nextStep(q) ?? otherwise;
}
