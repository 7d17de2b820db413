import { expect, test } from "vitest";
import { sampleCard } from "../api/samples";
import type { SearchResult } from "../api/types";
import { destination, hitOfCard, inShownOrder, leadIn, leadingSnippet, type Piece, toHits, toPieces } from "./hits";

const drawn = (pieces: Piece[] = []) => pieces.map(({ text, matched }) => (matched ? `[${text}]` : text)).join("");

/** Each snippet's first three letters are its match. One without an entry is a title. */
function result(card: string, ...snippets: [text: string, entry?: string][]): SearchResult {
  return {
    ...sampleCard(card),
    card_id: card,
    session_id: null,
    score: 1,
    snippets: snippets.map(([text]) => text),
    places: snippets.map(([, entry = null]) => {
      return { kind: entry ? "reply" : "title", entry, cursor: null, agent: null, at: null, highlights: [[0, 3]] };
    }),
  };
}

test("highlights count code points, and may overlap or overshoot", () => {
  const highlights = [
    [6, 99],
    [2, 4],
    [3, 5],
  ];
  expect(drawn(toPieces("🙂𠮷abc def", highlights))).toBe("🙂𠮷[abc] [def]");
});

test("a long way to the first match is cut at a word, and never inside a letter", () => {
  expect(drawn(leadIn(toPieces("alpha beta gamma hit", [[17, 20]]), 9))).toBe("…gamma [hit]");
  expect(drawn(leadIn(toPieces("🙂🙂🙂hit", [[3, 6]]), 1))).toBe("…🙂[hit]");
  expect(drawn(leadIn(toPieces("no match at all", []), 2))).toBe("no match at all");
});

test("a card's sessions make one hit, with three different snippets at most", () => {
  const hits = toHits([
    result("first", ["one", "s.1.0"], ["first"]),
    result("second"),
    result("first", ["one", "t.1.0"], ["two", "t.2.0"], ["three", "t.3.0"], ["four", "t.4.0"]),
  ]);
  expect(hits.map(({ heading }) => drawn(heading))).toEqual(["[fir]st", "second"]);
  expect(hits[0]?.snippets.map(({ pieces }) => drawn(pieces))).toEqual(["[one]", "[two]", "[thr]ee"]);
});

test("a hit leads to its best place in the conversation, past an earlier title", () => {
  const [hit] = toHits([result("card", ["old title"], ["a b c", "s.9.0"])]).map((one) =>
    destination(one, leadingSnippet(one)),
  );
  expect(hit).toEqual({ card: "card", tab: "conversation", agent: "", at: "s.9.0", words: "a b" });
});

test("a later answer moves no row, and brings the snippets that one lacked", () => {
  const shown = [...toHits([result("a", ["one", "s.1.0"])]), hitOfCard(sampleCard("b"))];
  const merged = inShownOrder(
    shown,
    toHits([result("c"), result("b", ["two", "t.1.0"]), result("a", ["new", "s.2.0"])]),
  );
  expect(merged.map(({ id, snippets }) => id + drawn(snippets[0]?.pieces))).toEqual(["a[one]", "b[two]", "c"]);
});
