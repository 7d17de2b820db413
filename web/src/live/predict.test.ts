import { expect, test } from "vitest";
import { sampleCard, samplePrompt } from "../api/samples";
import type { QueueEdit } from "../api/types";
import { arrange, placeBeside } from "../board/order";
import { type PendingEdit, withPending } from "./ledger";

test("any run of unanswered reorders shows the order that was asked for", () => {
  let seed = 7;
  const pick = (count: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  for (let run = 0; run < 200; run++) {
    let wanted = ["a", "b", "c", "d", "e"];
    // As the server gives them: minus the time of making, and one apart after a reorder.
    const known = new Map(
      wanted.map((id, index) => [id, sampleCard(id, { column: "backlog", order: index - 1.8e12 })]),
    );
    const pending: PendingEdit[] = [];
    for (let step = 0; step < 8; step++) {
      const [moved = "", other = ""] = [wanted[pick(5)], wanted[pick(5)]];
      const edge = pick(2) ? "top" : "bottom";
      const before = placeBeside(wanted, moved, other, edge);
      if (before !== undefined) pending.push({ cardId: moved, edit: { type: "reorder", before } });
      const beside = edge === "top" ? [moved, other] : [other, moved];
      if (moved !== other) wanted = wanted.flatMap((id) => (id === moved ? [] : id === other ? beside : id));
      expect(arrange([...withPending(known, pending).values()]).backlog.map(({ id }) => id)).toEqual(wanted);
    }
  }
});

test.each<[QueueEdit, string]>([
  [{ op: "move", prompt: "c", before: "a" }, "c a b"],
  [{ op: "move", prompt: "a", before: null }, "b c a"],
  [{ op: "remove", prompt: "b" }, "a c"],
  [{ op: "release", prompt: "b", text: "new" }, "a new c"],
  [{ op: "release", prompt: "b" }, "a b c"],
  [{ op: "remove", prompt: "sent already" }, "a b c"],
])("the queue after %j is %s", (edit, texts) => {
  const queue = { prompts: ["a", "b", "c"].map(samplePrompt), paused: null, waiting: null };
  const shown = withPending(new Map([["card", sampleCard("card", { queue })]]), [
    { cardId: "card", edit: { type: "queue", edit } },
  ]);
  expect(
    shown
      .get("card")
      ?.queue.prompts.map(({ text }) => text)
      .join(" "),
  ).toBe(texts);
});
