import { expect, test, vi } from "vitest";
import { Failure } from "../api/failure";
import { sampleEntry } from "../api/samples";
import type { ConversationPage } from "../api/types";
import { createFeed } from "./feed";

function page(ids: string[], fields: Partial<ConversationPage> = {}): ConversationPage {
  return { entries: ids.map((id) => sampleEntry(id)), before: null, after: "end", has_newer: false, ...fields };
}

/** A feed that has loaded its first page, and whose server gives `answers` in turn. */
const feedWith = (...answers: (ConversationPage | Failure)[]) => feedAt(undefined, ...answers);

async function feedAt(at: string | undefined, ...answers: (ConversationPage | Failure)[]) {
  const asked: object[] = [];
  const feed = createFeed(
    {
      async page(cursor) {
        asked.push(cursor);
        const answer = answers.shift() ?? new Failure("Asked once too often.");
        if (answer instanceof Failure) throw answer;
        return answer;
      },
      entry: async (id) => sampleEntry(id, { text: "whole" }),
    },
    at,
  );
  feed.follow();
  await vi.waitUntil(() => feed.state.get().generation === 1);
  return { feed, asked, texts: () => feed.state.get().pages.map((entries) => entries.map(({ text }) => text)) };
}

test("following reads on until nothing is newer", async () => {
  const { feed, asked, texts } = await feedWith(
    page(["a"], { after: "1" }),
    page(["b"], { after: "2", has_newer: true }),
    page(["c"]),
  );
  feed.follow();
  await expect.poll(texts).toEqual([["a", "b", "c"]]);
  expect(asked).toEqual([{}, { after: "1" }, { after: "2" }]);
});

test("a conversation with no transcript yet is asked for from the start", async () => {
  const { feed, asked, texts } = await feedWith(page([], { after: null }), page(["a"]));
  feed.follow();
  await expect.poll(texts).toEqual([["a"]]);
  expect(asked).toEqual([{}, {}]);
});

test("an older page loads once, and an empty one still moves the cursor", async () => {
  const { feed, asked } = await feedWith(page(["c"], { before: "2" }), page([], { before: "1" }));
  await Promise.all([feed.older("2"), feed.older("2")]);
  expect(asked).toEqual([{}, { before: "2" }]);
  expect(feed.state.get().before).toBe("1");
});

test("a cursor that no longer fits starts over", async () => {
  const { feed, texts } = await feedWith(
    page(["old"], { before: "1" }),
    new Failure("Stale.", null, 409),
    page(["new"]),
  );
  await feed.older("1");
  expect(texts()).toEqual([["new"]]);
  expect(feed.state.get().generation).toBe(2);
});

test("a failure keeps what was loaded, until a request works", async () => {
  const { feed, texts } = await feedWith(page(["b"], { before: "1" }), new Failure("Down."), page(["a"]));
  await feed.older("1");
  expect([texts(), feed.state.get().failure?.message]).toEqual([[["b"]], "Down."]);
  await feed.older("1");
  expect([texts(), feed.state.get().failure]).toEqual([[["a"], ["b"]], undefined]);
});

test("an uncut entry takes the place of the cut one", async () => {
  const { feed, texts } = await feedWith(page(["a", "b"]));
  await feed.uncut("a");
  expect(texts()).toEqual([["whole", "b"]]);
});

test("around an entry it reads on only when asked, and follows once it has come to the end", async () => {
  const { feed, asked, texts } = await feedAt(
    "s.5.0",
    page(["a"], { before: "s.1" }),
    page(["s.5.0"], { after: "s.6", has_newer: true }),
    page(["b"], { after: "s.7" }),
    page(["c"]),
  );
  expect(feed.state.get()).toMatchObject({ before: "s.1", adrift: true, found: { id: "s.5.0" } });
  await Promise.all([feed.newer("s.6"), feed.newer("s.6")]);
  expect([texts(), feed.state.get().adrift]).toEqual([[["a", "s.5.0", "b"]], false]);
  feed.follow();
  await expect.poll(texts).toEqual([["a", "s.5.0", "b", "c"]]);
  expect(asked).toEqual([{ before: "s.5" }, { after: "s.5" }, { after: "s.6" }, { after: "s.7" }]);
});

test("of the entries that were cut, only the found one is fetched whole", async () => {
  const entries = ["s.5.0", "s.6.0"].map((id) => sampleEntry(id, { truncated: true }));
  const { texts } = await feedAt("s.5.0", page([]), page([], { entries }));
  expect(texts()).toEqual([["whole", "s.6.0"]]);
});

test.each([
  ["a stale cursor", new Failure("Stale.", null, 409)],
  ["a cursor that fits other rows", page(["s.5.0-other"])],
])("%s gives the end, and says so", async (_, answer) => {
  const { feed, texts } = await feedAt("s.5.0", answer, answer, page(["end"]));
  expect([texts(), feed.state.get().found]).toEqual([[["end"]], "gone"]);
});
