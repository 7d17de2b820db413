import { expect, test } from "vitest";
import { sampleEntry } from "../api/samples";
import { turnsUpTo } from "./position";

const entry = (id: string, hour: number) => sampleEntry(id, { at: `2026-05-15T${hour}:00:00Z` });
const PROMPTS = [entry("one.0.0", 10), entry("one.900.0", 10), entry("one.2000.0", 12), entry("two.50.0", 14)];

test.each([
  ["a turn's own prompt", entry("one.900.0", 10), 2],
  ["an entry of the same time as the next turn", entry("one.100.1", 10), 1],
  ["the last entry of a session that has a successor", entry("one.10000.0", 13), 3],
  ["an entry of a later session", entry("two.70.0", 14), 4],
  ["a subagent's entry", entry("a1.99999.0", 11), 2],
  ["an entry that cannot be placed", sampleEntry("a1.0.0"), 0],
])("the turn of %s", (_, found, turns) => {
  expect(turnsUpTo(PROMPTS, found)).toBe(turns);
});
