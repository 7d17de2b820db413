import "./card.css";
import { GitBranch, Info, Pin } from "lucide-react";
import { memo } from "react";
import type { Card } from "../api/types";
import { useDraggable } from "../board/dragging";
import { needsApproval } from "../board/order";
import { useSelectable } from "../board/use-selectable";
import { baseName, relativeTo } from "../format/paths";
import { Link } from "../navigation/Link";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { MenuButton, openMenuAtPointer } from "./CardMenu";
import { Chips } from "./Chips";
import { StatusIcon } from "./StatusIcon";
import { lookOf } from "./vocabulary";

export const CardTile = memo(function CardTile({ card }: { card: Card }) {
  const { selected, link } = useSelectable(card.id);
  const drag = useDraggable(card.id, !useStore(isPhone));
  return (
    <article
      ref={drag.ref}
      className="card"
      data-card-id={card.id}
      data-selected={selected}
      data-dragging={drag.dragging}
      onContextMenu={(event) => openMenuAtPointer(card, event)}
    >
      <div className="card-head">
        <StatusIcon card={card} />
        <Link {...link} className="card-title card-link" dir="auto">
          {card.title}
        </Link>
        <Marks card={card} />
      </div>
      <Now card={card} />
      {card.caveat && (
        <p className="card-caveat">
          <Info />
          <span>{card.caveat}</span>
        </p>
      )}
      <Chips card={card} />
      <div className="card-foot">
        {card.project && <span className="card-project truncate">{baseName(card.project)}</span>}
        {card.branch && (
          <span className="card-branch">
            <GitBranch />
            <span className="truncate">{card.branch}</span>
          </span>
        )}
        <Age className="card-age" at={card.since} />
        <MenuButton card={card} />
      </div>
    </article>
  );
});

export function Marks({ card }: { card: Card }) {
  if (!card.pinned && !card.unread) return null;
  return (
    <span className="marks">
      {card.pinned && <Pin role="img" aria-label="Pinned" />}
      {card.unread && <span className="unread-dot" role="img" aria-label="Unread" />}
    </span>
  );
}

/** Claude Code starts some details with the very words that stand above them, as in "rate limited · …". */
function withoutLabel(label: string, detail: string): string {
  const lead = `${label} · `.toLowerCase();
  return detail.toLowerCase().startsWith(lead) ? detail.slice(lead.length) : detail;
}

/** What is happening now. What a card asks, or what went wrong, stands out from the rest. */
export function Now({ card }: { card: Card }) {
  const { label, tone } = lookOf(card);
  const detail = card.detail && withoutLabel(label, relativeTo(card.worktree ?? card.project, card.detail));
  if (needsApproval(card) || tone === "wrong") {
    return (
      <p className="callout" data-callout={tone}>
        <strong data-tone={tone}>{label}</strong>
        {detail && (
          <span className="callout-text" data-reason={card.reason} dir="auto">
            {detail}
          </span>
        )}
      </p>
    );
  }
  const text = card.reason === "interrupted" ? [label, detail].filter(Boolean).join(" · ") : detail;
  return text ? (
    <p className="card-now truncate" dir="auto">
      {text}
    </p>
  ) : null;
}
