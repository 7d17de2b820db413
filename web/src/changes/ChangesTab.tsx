import type { Card } from "../api/types";

export function ChangesTab({ card }: { card: Card }) {
  return <p className="placeholder">{card.branch}</p>;
}
