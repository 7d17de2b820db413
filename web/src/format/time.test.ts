import { expect, test } from "vitest";
import { shortAge } from "./time";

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
