import { expect, test } from "vitest";
import { compactNumber, grouped } from "./numbers";

const EDGES = [0, 1, 2.5, 2.25, 999, 999.96, 1_000, 1_049, 1_050, 12_345, 999_949, 999_950, 1e6, 999_950_000, 2.5e12];

test.each(EDGES)("%d is shortened as Intl would", (value) => {
  expect(compactNumber(value)).toBe(value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 }));
});

test.each(EDGES.filter(Number.isInteger))("%d is grouped as Intl would", (value) => {
  expect(grouped(value)).toBe(value.toLocaleString("en"));
  expect(grouped(value, 2)).toBe(value.toLocaleString("en", { minimumFractionDigits: 2 }));
});
