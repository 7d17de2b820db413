// The order of cards within the columns that the server chose.

import type { Card, Column, Reason } from "../api/types";
import type { Cards } from "../live/ledger";
import { byLane } from "../team/lanes";

export const BOARD_COLUMNS = ["backlog", "in_progress", "waiting", "in_review", "done"] as const satisfies Column[];
export type BoardColumn = (typeof BOARD_COLUMNS)[number];
export type Arrangement = Record<BoardColumn, Card[]>;

/** Where only one column shows at a time, or all show as one list. */
export const BY_URGENCY: readonly BoardColumn[] = ["waiting", "in_progress", "in_review", "backlog", "done"];

const APPROVAL_REASONS: (Reason | null)[] = ["permission", "question", "plan", "gate", "trust"];

export function needsApproval(card: Card): boolean {
  return card.column === "waiting" && (card.blocked || APPROVAL_REASONS.includes(card.reason));
}

/** In Progress goes by `since`, which holds still while a session works. */
function rank(card: Card): number {
  if (card.column === "backlog") return card.order;
  if (card.column === "waiting") return Date.parse(card.since);
  return -Date.parse(card.column === "in_progress" ? card.since : card.updated_at);
}

function sorted(cards: Card[], held?: string): Card[] {
  const leads = (card: Card) => card.column !== "backlog" && (card.needs_you || card.id === held);
  const ranked = cards.map((card) => ({
    card,
    group: (needsApproval(card) ? 0 : 4) + (card.pinned ? 0 : 2) + (leads(card) ? 0 : 1),
    rank: rank(card),
  }));
  ranked.sort((a, b) => a.group - b.group || a.rank - b.rank || (a.card.id < b.card.id ? -1 : 1));
  return ranked.map(({ card }) => card);
}

/**
 * A column whose cards did not change keeps its array from `previous`, and so is not rendered again. The card `held`
 * sorts as if it still needed a person. With `laneOf`, each lane's cards stand together.
 */
export function arrange(
  cards: Card[],
  previous?: Arrangement,
  held?: string,
  laneOf?: (card: Card) => string,
): Arrangement {
  const columns = BOARD_COLUMNS.map((column) => {
    const inOrder = sorted(
      cards.filter((card) => card.column === column && !card.hidden),
      held,
    );
    const next = laneOf ? byLane(inOrder, laneOf).flatMap(([, lane]) => lane) : inOrder;
    const old = previous?.[column];
    return [column, old?.length === next.length && next.every((card, index) => card === old[index]) ? old : next];
  });
  return Object.fromEntries(columns);
}

export function countNeedingYou(cards: Cards): number {
  let count = 0;
  for (const card of cards.values()) if (card.needs_you && !card.hidden && card.column !== "archive") count++;
  return count;
}

export type Edge = "top" | "bottom";

/** To put `moved` at that edge of `other`: the id to go just above, null for last, or undefined if it is there now. */
export function placeBeside(ids: string[], moved: string, other: string, edge: Edge): string | null | undefined {
  const at = ids.indexOf(other) + (edge === "top" ? 0 : 1);
  return ids[at] === moved || ids[at - 1] === moved ? undefined : (ids[at] ?? null);
}
