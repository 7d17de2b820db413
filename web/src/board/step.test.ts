import { expect, test } from "vitest";
import { step, successor } from "./step";

const grid = [["a1", "a2", "a3"], [], ["c1", "c2"], ["d1"]];

test.each([
  ["a1", "down", "a2"],
  ["a3", "down", "a3"],
  ["a1", "up", "a1"],
  ["a3", "right", "c2"],
  ["c2", "left", "a2"],
  ["d1", "right", "d1"],
  ["gone", "down", undefined],
] as const)("from %s, %s leads to %s", (from, direction, to) => {
  expect(step(grid, from, direction)).toBe(to);
});

test("a card that leaves hands over to the one below, else above", () => {
  expect(["a2", "a3", "d1"].map((id) => successor(grid, id))).toEqual(["a3", "a2", undefined]);
});
