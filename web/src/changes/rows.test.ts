import { expect, test } from "vitest";
import { type Anchor, commentsOf } from "./comments";
import type { ChangedFile } from "./lines";
import { type Row, rowsOf } from "./rows";
import { changedWords } from "./words";

function file(lines: string[], more: Partial<ChangedFile> = {}): ChangedFile {
  const hunks = [{ old_start: 1, old_lines: 0, new_start: 1, new_lines: 0, heading: "", lines }];
  const modes = { old_mode: "100644", mode: "100644" };
  return {
    path: "a.ts",
    old_path: null,
    ...modes,
    status: "modified",
    added: 0,
    removed: 0,
    folded: null,
    version: "",
    hunks,
    ...more,
  };
}

function sketch(row: Row): string {
  if (row.kind === "line") return `${row.line.old ?? ""}:${row.line.new ?? ""} ${row.line.text}`;
  if (row.kind === "pair") return `${row.left?.text ?? ""}|${row.right?.text ?? ""}`;
  return row.kind === "comment" ? `#${row.anchor.id}` : row.kind;
}

const laidOut = (files: ChangedFile[], anchors: Anchor[], split: boolean) =>
  rowsOf(files, anchors, { split, isClosed: () => false }).map(sketch);

test("lines are numbered, and each replacement stands beside what it replaces", () => {
  const files = [file([" a", "-b", "-c", "+B", " d", "+e", "-f", "\\ No newline at end of file", "+F", "+G"])];
  expect(laidOut(files, [], false)).toEqual([
    "file",
    "1:1 a",
    "2: b",
    "3: c",
    ":2 B",
    "4:3 d",
    ":4 e",
    "5: f",
    ":5 F",
    ":6 G",
  ]);
  expect(laidOut(files, [], true)).toEqual(["file", "a|a", "b|B", "c|", "d|d", "|e", "f|F", "|G"]);
});

test("a comment follows its line and its file's new name, and is never dropped", () => {
  const at = (id: string, path: string, code: string) => ({ id, path, line: 3, removed: false, code });
  const anchors = [at("moved", "old.ts", "x"), at("changed", "a.ts", "y"), at("lost", "gone.ts", "z")];
  const files = [file(["+x", "+1", "+2", "+x", "-y"], { old_path: "old.ts" })];
  expect(laidOut(files, anchors, true)).toEqual(["#lost", "file", "#changed", "|x", "|1", "|2", "|x", "#moved", "y|"]);
  const sent = commentsOf({ summary: "", anchors, texts: { moved: "One", changed: " ", lost: "Two" } }, files);
  expect(sent.map(({ path, line, text }) => `${path}:${line} ${text}`)).toEqual(["a.ts:4 One", "gone.ts:3 Two"]);
});

test.each([
  ["let total = price * count;", "let total = cost * count;", ["price"]],
  ["call(a, new, words, b)", "call(a, b)", ["new, words, "]],
  ["  indented()", "indented()", ["  "]],
  ["same()\r", "same()", ["\r"]],
  ["a 😀 b c d", "a 😁 b c d", ["😀"]],
  ["nothing alike here", "return 42;", []],
])("the changed words of %j", (text, other, expected) => {
  expect(changedWords(text, other).map((range) => text.slice(...range))).toEqual(expected);
});
