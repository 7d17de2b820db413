import { expect, test } from "vitest";
import { formatRoute, parseRoute } from "./route";

function parse(address: string) {
  const { pathname, search } = new URL(address, "http://localhost");
  return parseRoute(pathname, search);
}

test.each([
  "/",
  "/archive?q=a+b%26c",
  "/?project=%2Fhome%2Fdev&machine=box",
  "/inbox",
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
