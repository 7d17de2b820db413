import { expect, test } from "vitest";
import { splitImages } from "./stored-images";

test("only the lines that name andon's own images become images", () => {
  const id = `${"0a".repeat(16)}.png`;
  const own = `@"/my data/images/${id}"`;
  const text = `Why?\n@"/shop/images/logo.png"\nSee ${own}`;
  expect(splitImages(`${text}\n${own}\n${own} `)).toEqual({ text, ids: [id] });
});
