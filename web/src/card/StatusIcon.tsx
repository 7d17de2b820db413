import type { Card, Column } from "../api/types";
import { COLUMNS, lookOf } from "./vocabulary";

export function StatusIcon({ card }: { card: Card }) {
  const { icon: Icon, tone, label } = lookOf(card);
  return <Icon className="status-icon" data-tone={tone} role="img" aria-label={label} />;
}

/** A column's icon takes its colour only when `lit`, which is when the colour would be true. */
export function ColumnIcon({ column, lit = false }: { column: Column; lit?: boolean }) {
  const { icon: Icon, tone } = COLUMNS[column];
  return <Icon className="status-icon" data-tone={lit ? tone : "neutral"} />;
}
