import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Visible } from "./Visible";

test("a flood of unseen characters is cut, and says so", () => {
  const drawn = renderToStaticMarkup(createElement(Visible, { text: "\u200b\u202e".repeat(150_000) }));
  expect(drawn.length).toBeLessThan(21_000);
  expect(drawn).toContain("297,500 more characters");
});
