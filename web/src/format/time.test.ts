import { expect, test } from "vitest";
import { duration, shortAge } from "./time";

const AT = "2026-05-15T12:00:00Z";

test.each([
  [-500, "now"],
  [59, "now"],
  [60, "1m"],
  [3_599, "59m"],
  [3_600, "1h"],
  [86_400 * 29, "29d"],
  [86_400 * 800, "2y"],
])("%d seconds is %s", (seconds, age) => {
  expect(shortAge(AT, Date.parse(AT) + seconds * 1_000)).toBe(age);
});

test("a duration has its two largest units, and one that cannot be has none", () => {
  const spans = [0, 59_999, 185_000, 4_320_000, -1, Number.NaN];
  expect(spans.map(duration)).toEqual(["0s", "59s", "3m 5s", "1h 12m", "", ""]);
});
