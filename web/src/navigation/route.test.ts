import { expect, test } from "vitest";
import { changeRoute, formatRoute, parseRoute } from "./route";

function parse(address: string) {
  const { pathname, search } = new URL(address, "http://localhost");
  return parseRoute(pathname, search);
}

test.each([
  "/",
  "/archive?q=a+b%26c",
  "/?project=%2Fhome%2Fdev&machine=box",
  "/inbox",
  "/search?q=is%3Alive+%22a+b%22",
  "/cards/card_1?q=x&from=search&agent=a1&at=a1.120.0&words=x+y",
  "/usage?project=%2Fp&range=2026-05-01..2026-05-15&measure=tokens",
  "/audit",
  "/audit?text=a+b&kind=ask&actor=Claude&card=card_2&since=2026-05-01&until=2026-05-15",
  "/cards/card_1?card=card_2&from=audit",
  "/cards/card_1",
  "/cards/card_1?tab=pull-request&pr=acme%2Fshop%2342",
  "/cards/card_1?from=inbox",
  "/cards/a%2Fb?q=x&from=archive&tab=timeline&agent=a1&view=focus",
])("%s survives a round trip", (address) => {
  expect(formatRoute(parse(address))).toBe(address);
});

test("closing a card keeps its page and the filters, and drops the rest", () => {
  const open = parse("/cards/card_1?q=x&from=archive&tab=timeline&view=focus");
  expect(formatRoute({ ...open, card: "" })).toBe("/archive?q=x");
});

test("a damaged address still opens", () => {
  expect(formatRoute(parse("/nowhere?tab=nothing&view=focus"))).toBe("/");
  expect(parse("/cards/%E0%A4%A").card).toBe("%E0%A4%A");
});

test("a search and the board's filter never become each other", () => {
  expect(formatRoute(changeRoute(parse("/search?q=is:live"), { page: "board" }))).toBe("/");
  expect(formatRoute(changeRoute(parse("/?q=x"), { page: "search" }))).toBe("/search");
});

test("an entry stays in the address only as long as its conversation does", () => {
  const after = (change: object) => formatRoute(changeRoute(parse("/cards/a?at=s.1.0&words=x"), change));
  expect(after({ card: "a", tab: "timeline" })).toBe("/cards/a?tab=timeline&at=s.1.0&words=x");
  expect(after({ card: "b" })).toBe("/cards/b");
  expect(after({ agent: "a1" })).toBe("/cards/a?agent=a1");
  expect(after({ card: "b", at: "t.2.0", words: "y" })).toBe("/cards/b?at=t.2.0&words=y");
});
