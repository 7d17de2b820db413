import { expect, test } from "vitest";
import { axisTop, byPeriod, daysOf } from "./periods";

const TODAY = "2026-03-02";

test.each([
  ["7d", "2026-02-24", ""],
  ["", "2026-02-01", ""],
  ["0d", "2026-02-01", ""],
  ["all", "", ""],
  ["2026-01-05..2026-01-01", "2026-01-01", "2026-01-05"],
  ["2026-02-30..2026-01-01", "", "2026-01-01"],
  ["0002-01-01..", "", ""],
])("the range %j", (range, first, last) => {
  expect(daysOf(range, TODAY)).toEqual({ first, last });
});

test("days without usage keep their place, and a long range goes by the month", () => {
  const periods = (range: string, days: string[]) => byPeriod(days, (day) => day, daysOf(range, TODAY), TODAY);
  expect(periods("3d", ["2026-02-28"])).toEqual([
    ["2026-02-28", ["2026-02-28"]],
    ["2026-03-01", []],
    ["2026-03-02", []],
  ]);
  const months = periods("all", ["2025-10-31", "2026-01-01", "2026-01-31"]);
  expect(months.map(([, days]) => days.length)).toEqual([1, 0, 0, 2, 0, 0]);
  expect(periods("all", ["1970-01-01"])).toHaveLength(120);
});

test("an axis ends at a round number that holds the tallest bar", () => {
  expect([axisTop(0), axisTop(4), axisTop(41), axisTop(850), axisTop(5000, 3600)]).toEqual([1, 4, 60, 1000, 7200]);
});
