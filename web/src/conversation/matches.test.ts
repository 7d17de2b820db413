import { expect, test } from "vitest";
import { bestMatch, findMatches } from "./matches";

function bracketed(text: string, words: string): string {
  return findMatches(text, words).reduceRight(
    (marked, { start, end }) => `${marked.slice(0, start)}[${marked.slice(start, end)}]${marked.slice(end)}`,
    text,
  );
}

test.each([
  ["log", "Log the catalog in logs", "[Log] the catalog in [log]s"],
  ["Token", "refreshToken and refresh_token", "refresh[Token] and refresh_[token]"],
  ["a", "a cat and a dog", "[a] cat and [a] dog"],
  ["数据库 tantivy", "迁移数据库用tantivy", "迁移[数据库]用[tantivy]"],
  ["Café", "🙂 CAFÉ", "🙂 [CAFÉ]"],
  ["a.b( [x] \\ (.*)+$", "axb( a.b( \\", "axb( [a.b(] [\\]"],
  ["re-run re", "re-run", "[re-run]"],
  ["__init__", "the init method", "the [init] method"],
  [" ", "anything", "anything"],
])("“%s” in “%s”", (words, text, expected) => {
  expect(bracketed(text, words)).toBe(expected);
});

test("the best match is where the words stand together", () => {
  const text = `stale stale ${"filler ".repeat(100)}cursor ${"filler ".repeat(100)}a stale cursor`;
  const matches = findMatches(text, "stale cursor");
  expect(text.slice(matches[bestMatch(text, matches)]?.start)).toBe("stale cursor");
});
