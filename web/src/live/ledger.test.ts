import { expect, test } from "vitest";
import { sampleCard } from "../api/samples";
import type { Card } from "../api/types";
import { withCards, withChange, withPending, withSnapshot } from "./ledger";

const known = (...cards: Card[]) => withCards(new Map(), cards);

test("a late answer does not undo a newer change", () => {
  const cards = withCards(known(sampleCard("a", { seq: 5, title: "new" })), [
    sampleCard("a", { seq: 4, title: "old" }),
  ]);
  expect(cards.get("a")?.title).toBe("new");
});

test("a snapshot replaces the board, even with lower numbers, and keeps opened archive cards", () => {
  const before = known(sampleCard("a", { seq: 9 }), sampleCard("gone"), sampleCard("opened", { column: "archive" }));
  const after = withSnapshot(before, [sampleCard("a", { seq: 1 })]);
  expect([...after.keys()].sort()).toEqual(["a", "opened"]);
  expect(after.get("a")?.seq).toBe(1);
});

test("a change follows known cards into the archive, and ignores the rest of it", () => {
  const archived = ["a", "stranger"].map((id) => sampleCard(id, { column: "archive", seq: 2 }));
  const after = withChange(known(sampleCard("a"), sampleCard("b")), archived, ["b"]);
  expect([...after.values()].map(({ id, column }) => [id, column])).toEqual([["a", "archive"]]);
});

test("pending edits stack on the server's card without changing it", () => {
  const cards = known(sampleCard("a", { actions: ["pin", "move"] }), sampleCard("b"));
  const shown = withPending(cards, [
    { cardId: "a", edit: { type: "pin" } },
    { cardId: "a", edit: { type: "move", column: "backlog" } },
  ]);
  expect(shown.get("a")).toMatchObject({ pinned: true, column: "backlog", actions: ["unpin", "move"] });
  expect(cards.get("a")).toMatchObject({ pinned: false, column: "done" });
  expect(shown.get("b")).toBe(cards.get("b"));
});

test("a blocked card is not shown leaving Waiting, and still needs you when read", () => {
  const cards = known(sampleCard("a", { column: "waiting", blocked: true, unread: true, needs_you: true }));
  const shown = withPending(cards, [
    { cardId: "a", edit: { type: "archive" } },
    { cardId: "a", edit: { type: "mark_read" } },
  ]);
  expect(shown.get("a")).toMatchObject({ column: "waiting", unread: false, needs_you: true });
});
