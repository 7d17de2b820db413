import type { Card } from "../api/types";
import { isSharedTask, personOf } from "./hub";

export const LANES: Record<string, { label: string; of(card: Card): string }> = {
  person: { label: "Person", of: (card) => personOf(card) ?? "Nobody" },
  machine: { label: "Machine", of: (card) => (isSharedTask(card) ? "Shared backlog" : card.machine) },
  repository: { label: "Repository", of: (card) => card.team?.repository ?? "No repository" },
};

/** Gives a card's lane, if the address asks for lanes. */
export const laneNamer = (lanes: string) => (Object.hasOwn(LANES, lanes) ? LANES[lanes]?.of : undefined);

/** The cards of each lane, in the order in which they come. */
export function byLane(cards: Card[], laneOf: (card: Card) => string): [string, Card[]][] {
  const lanes = new Map<string, Card[]>();
  for (const card of cards) {
    const name = laneOf(card);
    const lane = lanes.get(name);
    if (lane) lane.push(card);
    else lanes.set(name, [card]);
  }
  return [...lanes].sort(([a], [b]) => a.localeCompare(b));
}
