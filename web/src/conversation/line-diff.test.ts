import { expect, test } from "vitest";
import { lineDiff } from "./line-diff";

const SIGNS = { same: " ", removed: "-", added: "+" };

test.each([
  ["a\nb\nc", "a\nx\nc", [" a", "-b", "+x", " c"]],
  ["a\nc\n", "a\nb\nc\n", [" a", "+b", " c"]],
  ["", "a", ["+a"]],
  ["a\n\nb", "", ["-a", "-", "-b"]],
  ["", "", []],
])("%j to %j", (before, after, lines) => {
  expect(lineDiff(before, after).map(({ change, text }) => SIGNS[change] + text)).toEqual(lines);
});

test("an edit too large to compare still loses no line", () => {
  const text = (step: number) => Array.from({ length: 3_000 }, (_, n) => n * step).join("\n");
  const lines = lineDiff(text(2), text(3));
  const without = (change: string) => lines.flatMap((line) => (line.change === change ? [] : line.text)).join("\n");
  expect([without("added"), without("removed")]).toEqual([text(2), text(3)]);
});
