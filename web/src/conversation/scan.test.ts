import { expect, test } from "vitest";
import { sampleEntry } from "../api/samples";
import type { Entry } from "../api/types";
import type { Source } from "./feed";
import { scan } from "./scan";

/** Scans from the entry at `index`, in pages of two. The whole of an entry that was cut has the words. */
async function scanned(fields: Partial<Entry>[], index: number, signal = new AbortController().signal) {
  const entries = fields.map((own, offset) => sampleEntry(`f.${offset}.0`, own));
  const source: Source = {
    async page({ before, after }) {
      const offset = Number((before ?? after)?.slice(2));
      const [from, to] = before ? [Math.max(offset - 2, 0), offset] : [offset, offset + 2];
      const cursors = { before: from > 0 ? `f.${from}` : null, after: `f.${to}` };
      return { entries: entries.slice(from, to), ...cursors, has_newer: to < entries.length };
    },
    entry: async (id) => sampleEntry(id, { text: "at last, a cold cache" }),
  };
  const { ids, complete } = await scan(source, `f.${index}.0`, "cold cache", signal);
  return { found: ids.map((id) => Number(id.split(".")[1])), complete };
}

const [hit, miss] = [{ text: "The Cache is cold." }, { text: "The cache is warm." }];

test("messages with all the words are found on both sides, oldest first", async () => {
  const all = [hit, miss, hit, hit, miss, hit, miss, miss, hit];
  expect(await scanned(all, 5)).toEqual({ found: [0, 2, 3, 5, 8], complete: true });
});

test("a cut message is read whole, and a call by its values", async () => {
  const call = (input: object): Partial<Entry> => ({ kind: "tool_call", text: JSON.stringify(input) });
  const all = [hit, { truncated: true }, call({ edits: [{ text: "a\ncold\ncache" }] }), call({ cold: "cache" })];
  expect((await scanned(all, 0)).found).toEqual([0, 1, 2]);
});

test("a repeated entry counts once, and the one that was opened always counts", async () => {
  const twice = ["a", "b", "a", "b"].map((key) => ({ ...hit, key }));
  expect((await scanned(twice, 2)).found).toEqual([2, 1]);
  expect((await scanned([hit, miss], 1)).found).toEqual([0, 1]);
});

test("a very long conversation is read in part, and an abandoned one not at all", async () => {
  const { found, complete } = await scanned(Array(500).fill(hit), 0);
  expect([found.length, complete]).toEqual([200, false]);
  expect((await scanned([hit], 0, AbortSignal.abort())).found).toEqual([]);
});
