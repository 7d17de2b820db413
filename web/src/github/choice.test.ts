import { expect, test } from "vitest";
import { sampleCard } from "../api/samples";
import type { Card, PullRequest } from "../api/types";
import { byRelevance, candidatesFor, nameOf, nextStep } from "./choice";
import { checks, STALE, samplePullRequest as sample } from "./samples";

const cardWith = (pull_requests: PullRequest[], fields: Partial<Card> = {}) =>
  sampleCard("a", {
    column: "in_review",
    project: "/work/shop",
    actions: ["send_checks", "send_threads", "merge", "cleanup"],
    pull_requests,
    ...fields,
  });
const names = (card: Card) => card.pull_requests.map((pr) => nameOf(card, pr));
const numbers = (all: PullRequest[]) => all.map(({ number }) => number);
const merged = sample(9, {}, { state: "merged" });

test("another repository is named, with its owner where two share a name", () => {
  const others = ["Acme/Shop", "acme/docs", "fork/shop"].map((repo, at) => sample(at + 2, {}, { repo }));
  expect(names(cardWith([sample(1), ...others]))).toEqual(["#1", "#2", "docs#3", "fork/shop#4"]);
});

test("in a folder of another name, the branch tells which repository is the card's", () => {
  const both = [sample(1, {}, { repo: "acme/docs" }), sample(2, {}, { origin: "branch" })];
  expect(names(cardWith(both, { project: "/work/clone", branch: "fix" }))).toEqual(["docs#1", "#2"]);
  expect(names(cardWith([sample(1)], { project: "/work/clone", branch: "other" }))).toEqual(["shop#1"]);
});

test("open ones come first, and an action is offered those that it concerns", () => {
  const card = cardWith([sample(1, checks({ failed: 1 })), sample(2), merged]);
  expect(numbers(byRelevance(card))).toEqual([2, 1, 9]);
  expect(numbers(candidatesFor("send_checks", card))).toEqual([1]);
  expect(numbers(candidatesFor("merge", card))).toEqual([2, 1]);
  expect(numbers(candidatesFor("dismiss_pull_request", card))).toEqual([2, 1, 9]);
});

test.each([
  [{ ...checks({ failed: 1 }), unresolved_threads: 1 }, "send_checks"],
  [{ unresolved_threads: 1, review: "approved" }, "send_threads"],
  [{ review: "changes_requested" }, "send_threads"],
  [{ ...checks({ passed: 2 }), review: "approved" }, "merge"],
  [{}, "merge"],
  [checks({ passed: 2, running: 1 }), undefined],
  [{ review: "review_required" }, undefined],
  [{ is_draft: true }, undefined],
  [{ has_conflicts: true }, undefined],
] as const)("after %o comes %s", (standing, action) => {
  expect(nextStep(cardWith([sample(1, standing)]))?.action).toBe(action);
});

test("no step is suggested that is not allowed, rests on old news, or would disturb other work", () => {
  const cards = [
    cardWith([sample(1)], { actions: [] }),
    cardWith([sample(1, checks({ failed: 1 }))], { actions: ["merge"] }),
    cardWith([sample(1, {}, { stale: STALE })]),
    cardWith([sample(1, {}, { state: "unknown", standing: null })]),
    cardWith([sample(1)], { column: "in_progress" }),
    cardWith([sample(1)], { column: "waiting", blocked: true }),
    cardWith([sample(1)], { operation: "merging" }),
  ];
  expect(cards.map(nextStep)).toEqual(cards.map(() => undefined));
});

test("cleaning up follows a merge, while something is left", () => {
  const done = { column: "done", worktree: "/work/shop/fix" } as const;
  expect(nextStep(cardWith([merged], done))?.action).toBe("cleanup");
  expect(nextStep(cardWith([merged], { ...done, worktree: null }))).toBeUndefined();
  expect(nextStep(cardWith([sample(1, {}, { state: "closed" })], done))).toBeUndefined();
});
