import { expect, test } from "vitest";
import { sampleCard } from "../api/samples";
import { cardMatcher, NO_FILTERS } from "./match";

const card = sampleCard("card_1", { title: "Fix Login", project: "/dev/shop", branch: "修正", session_ids: ["c59d"] });

test.each([
  [{}, true],
  [{ q: "  LOGIN  shop " }, true],
  [{ q: "修正 c59" }, true],
  [{ q: "login cart" }, false],
  [{ q: "null" }, false],
  [{ project: "/dev/shop", machine: "local" }, true],
  [{ project: "/dev" }, false],
  [{ machine: "box" }, false],
])("%j matches: %s", (filters, matches) => {
  expect(cardMatcher({ ...NO_FILTERS, ...filters })(card)).toBe(matches);
});
