import { expect, test } from "vitest";
import { sampleCard } from "../api/samples";
import type { Card } from "../api/types";
import { arrange, countNeedingYou } from "./order";

const ids = (cards: Card[]) => cards.map((card) => card.id);
const at = (hour: number) => `2026-05-15T0${hour}:00:00Z`;
const waiting = (id: string, fields: Partial<Card>) =>
  sampleCard(id, { column: "waiting", reason: "your_turn", ...fields });

test("Waiting goes by lane, then pin, then need, then the longest wait", () => {
  const cards = [
    waiting("short", { since: at(5) }),
    waiting("long", { since: at(1) }),
    waiting("unread", { since: at(8), needs_you: true }),
    waiting("pinned", { since: at(9), pinned: true }),
    waiting("asked, not live", { since: at(1), reason: "question" }),
    waiting("blocked", { since: at(9), reason: "permission", blocked: true, needs_you: true }),
  ];
  expect(ids(arrange(cards).waiting)).toEqual(["blocked", "asked, not live", "pinned", "unread", "long", "short"]);
});

test("activity reorders Done, but not In Progress", () => {
  const pair = (column: Card["column"]) => [
    sampleCard("busy", { column, since: at(1), updated_at: at(9) }),
    sampleCard("new", { column, since: at(2), updated_at: at(2) }),
  ];
  expect(ids(arrange(pair("in_progress")).in_progress)).toEqual(["new", "busy"]);
  expect(ids(arrange(pair("done")).done)).toEqual(["busy", "new"]);
});

test("times compare as times, whatever their precision", () => {
  const cards = [
    sampleCard("a", { updated_at: "2026-05-15T01:00:00Z" }),
    sampleCard("b", { updated_at: "2026-05-15T01:00:00.5Z" }),
  ];
  expect(ids(arrange(cards).done)).toEqual(["b", "a"]);
});

test("a held card keeps its place among the unread", () => {
  const cards = [waiting("just read", { since: at(1) }), waiting("unread", { since: at(2), needs_you: true })];
  expect(ids(arrange(cards).waiting)).toEqual(["unread", "just read"]);
  expect(ids(arrange(cards, undefined, "just read").waiting)).toEqual(["just read", "unread"]);
});

test("only a column that changed gets a new array", () => {
  const done = sampleCard("done");
  const before = arrange([done, waiting("w", {})]);
  const after = arrange([done, waiting("w", { seq: 2 })], before);
  expect(after.done).toBe(before.done);
  expect(after.waiting).not.toBe(before.waiting);
});

test("the archive does not count as needing you", () => {
  const cards = [
    waiting("a", { needs_you: true }),
    waiting("b", {}),
    sampleCard("c", { column: "archive", needs_you: true }),
  ];
  expect(countNeedingYou(new Map(cards.map((card) => [card.id, card])))).toBe(1);
});

test("Backlog goes by pin, then by the order given, whatever is unread or recent", () => {
  const planned = (id: string, order: number, fields: Partial<Card> = {}) =>
    sampleCard(id, { column: "backlog", order, ...fields });
  const cards = [
    planned("third", 3, { needs_you: true, updated_at: at(9) }),
    planned("second", -2),
    planned("first", 9, { pinned: true }),
  ];
  expect(ids(arrange(cards).backlog)).toEqual(["first", "second", "third"]);
});

test("a hidden project's cards are neither shown nor counted", () => {
  const card = waiting("a", { needs_you: true, hidden: true });
  expect(arrange([card]).waiting).toEqual([]);
  expect(countNeedingYou(new Map([["a", card]]))).toBe(0);
});
