// The server measures a card's changes when Claude works. A person's own edits are looked for when they come back.

import { client } from "../api/client";
import { cards } from "../live/cards";

const GAP_MS = 15_000;
const MOST_CARDS = 12;

export function measureOnReturn() {
  let measuredAt = Number.NEGATIVE_INFINITY;
  addEventListener("focus", async () => {
    if (Date.now() - measuredAt < GAP_MS) return;
    measuredAt = Date.now();
    const newest = [...cards.get().values()]
      .filter((card) => card.column !== "archive" && (card.worktree || card.live))
      .filter((card) => card.actions.includes("show_changes"))
      .sort((one, other) => other.updated_at.localeCompare(one.updated_at));
    // Reading a card's changes updates its size. One that cannot be read keeps what it shows.
    for (const { id } of newest.slice(0, MOST_CARDS)) {
      const params = { path: { card: id }, query: { hunks: "none" as const } };
      await client.GET("/api/cards/{card}/changes", { params }).catch(() => {});
    }
  });
}
