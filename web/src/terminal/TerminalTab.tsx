import type { Card } from "../api/types";

export function TerminalTab({ card }: { card: Card }) {
  return <p className="placeholder">{card.terminals.join(", ")}</p>;
}
