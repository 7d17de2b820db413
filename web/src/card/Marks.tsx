import { BellOff, Pin } from "lucide-react";
import type { Card } from "../api/types";

export function Marks({ card }: { card: Card }) {
  if (!card.pinned && !card.unread && !card.muted) return null;
  return (
    <span className="marks">
      {card.muted && <BellOff role="img" aria-label="Muted" />}
      {card.pinned && <Pin role="img" aria-label="Pinned" />}
      {card.unread && (
        <span
          className="unread-dot"
          data-tone={card.needs_you ? "attention" : "neutral"}
          role="img"
          aria-label="Unread"
        />
      )}
    </span>
  );
}
