import { expect, test } from "vitest";
import { sampleCard, samplePrompt } from "../api/samples";
import type { Card } from "../api/types";
import { forecast } from "./forecast";

const queue = { prompts: [samplePrompt("a")], paused: null, waiting: null };

test.each<[string, Partial<Card>, string, boolean]>([
  ["idle", { live: true }, "Send", false],
  ["working", { live: true, actions: ["interrupt"] }, "Queue", true],
  ["at a dialog", { live: true, blocked: true, actions: ["interrupt"] }, "Queue", false],
  ["behind other prompts", { live: true, queue }, "Queue", true],
  ["idle, with a paused queue", { live: true, queue: { ...queue, paused: "You paused it." } }, "Send", false],
  ["closed", {}, "Resume and send", false],
  ["a new fork", { actions: ["start"] }, "Start and send", false],
  ["resuming", { operation: "resuming" }, "Queue", false],
  ["not started", { actions: ["edit_task"] }, "Queue", false],
])("a prompt to a card that is %s", (_state, fields, verb, canHurry) => {
  expect(forecast(sampleCard("card", fields))).toMatchObject({ verb, canHurry });
});
