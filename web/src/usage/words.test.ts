import { expect, test } from "vitest";
import { contextText, costText } from "./words";

test.each([
  [1234.5, [], "$1,234.50"],
  [0.001, [], "<$0.01"],
  [0, [], "$0.00"],
  [2, ["mystery"], "$2.00+"],
  [null, ["mystery"], "unpriced"],
])("a cost of %s without %j", (usd, unpriced_models, text) => {
  expect(costText({ usd, unpriced_models })).toBe(text);
});

test("a context has a share only if its window is known", () => {
  expect(contextText({ tokens: 50_000, window: 200_000, compacted: false })).toBe("50K of 200K (25%)");
  expect(contextText({ tokens: 900, window: null, compacted: true })).toBe("900 tokens, just compacted");
});
