import { expect, test } from "vitest";
import type { PullRequest } from "../api/types";
import { checks, STALE, samplePullRequest as sample } from "./samples";
import { factsOf, stateOf, versionOf } from "./standing";

const said = (pr: PullRequest) => factsOf(pr).map(({ label, tone }) => `${label} (${tone})`);

test.each([
  [{ passed: 1 }, ["1 check passed (neutral)"]],
  [{ passed: 3, skipped: 2 }, ["3 checks passed (neutral)"]],
  [{ passed: 3, running: 2 }, ["2 of 5 checks running (working)"]],
  [{ passed: 147, running: 2, failed: 1 }, ["1 of 150 checks failed (wrong)"]],
  [{ skipped: 2 }, []],
  [{}, []],
])("the checks %o are told by the worst of them", (counts, words) => {
  expect(said(sample(1, checks(counts)))).toEqual(words);
});

const troubled = {
  ...checks({ failed: 2 }),
  review: "changes_requested",
  unresolved_threads: 3,
  has_conflicts: true,
} as const;

test("every trouble is named, and loses its colour when it may be out of date", () => {
  expect(said(sample(1, troubled))).toEqual([
    "2 checks failed (wrong)",
    "Changes requested (attention)",
    "3 unresolved threads (neutral)",
    "Conflicts (attention)",
  ]);
  expect(factsOf(sample(1, troubled, { stale: STALE })).map(({ tone }) => tone)).toEqual(Array(4).fill("neutral"));
});

test("a finished pull request has no troubles, and is no draft", () => {
  const closed = sample(1, { ...troubled, is_draft: true }, { state: "closed" });
  expect([stateOf(closed).label, said(closed)]).toEqual(["Closed", []]);
});

test("a draft needs no review yet", () => {
  const draft = sample(1, { is_draft: true, review: "review_required" });
  expect([stateOf(draft).label, said(draft)]).toEqual(["Draft", []]);
  expect(said(sample(1, { review: "review_required" }))).toEqual(["Review needed (neutral)"]);
});

test("a new standing is a reason to read again, and a new wording of one failure is not", () => {
  const versions = [sample(1), sample(1, { head_commit: "b" }), sample(1, {}, { state: "merged" })].map(versionOf);
  expect(new Set([...versions, versionOf(sample(1, {}, { stale: STALE }))]).size).toBe(4);
  const reworded = sample(1, {}, { stale: { ...STALE, message: "Paused until 12:05" } });
  expect(versionOf(reworded)).toBe(versionOf(sample(1, {}, { stale: STALE })));
});
