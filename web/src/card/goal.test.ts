import { expect, test } from "vitest";
import { sampleCard, samplePrompt } from "../api/samples";
import type { Card } from "../api/types";
import { BLANK_TASK } from "../task/form";
import { goalOf } from "./goal";

const task = { ...BLANK_TASK, goal: "tests pass" };
const queue = { prompts: [samplePrompt("/goal tests pass")], paused: null, waiting: null };

test.each<[string, Partial<Card>, string | null]>([
  ["not started", { session_ids: [] }, "tests pass"],
  ["starting", { operation: "starting" }, "tests pass"],
  ["at a dialog, with its goal still queued", { queue }, "tests pass"],
  ["at work on another goal", { goal: { condition: "it builds", met: false, reason: null } }, "it builds"],
  ["rid of its goal", {}, null],
])("the goal of a card that is %s", (_state, fields, shown) => {
  expect(goalOf(sampleCard("card", { task, session_ids: ["session"], ...fields }))).toBe(shown);
});
