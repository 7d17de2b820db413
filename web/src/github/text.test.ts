import { expect, test } from "vitest";
import { excerptLines, withoutComments } from "./text";

test("an excerpt loses its header and its signs, and nothing else", () => {
  expect(excerptLines("@@ -1,2 +1,2 @@ fn a\n kept\n--flag\n++1\n\n\\ No newline\n")).toEqual([
    { tag: "span", text: "kept" },
    { tag: "del", text: "-flag" },
    { tag: "ins", text: "+1" },
    { tag: "span", text: "" },
    { tag: "span", text: "\\ No newline" },
  ]);
});

test("a comment is dropped only where nothing else goes with it", () => {
  const kept = ["<!-- a --> words <!-- b -->", "<!-- never closed", "<b>"].map((value) => ({ type: "text", value }));
  const code = { type: "inlineCode", value: "<!-- a -->" };
  const tree = { type: "root", children: [{ type: "text", value: "<!-- Say\nwhy -->" }, ...kept, code] };
  withoutComments()(tree);
  expect(tree.children).toEqual([...kept, code]);
});
