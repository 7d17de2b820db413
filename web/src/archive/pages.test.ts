import { expect, test, vi } from "vitest";
import { sampleCard } from "../api/samples";
import { archivedCards, loadMoreArchive, refreshArchive } from "./pages";

vi.mock("../api/client", () => ({
  api: {
    cards: async ({ offset, limit }: { offset: number; limit: number }) =>
      Array.from({ length: limit }, (_, index) => sampleCard(`card ${offset + index}`, { column: "archive" })),
  },
}));

test("a scroll to the end is not lost in a refresh that comes with it", async () => {
  vi.useFakeTimers();
  refreshArchive();
  await vi.advanceTimersByTimeAsync(1);
  expect(archivedCards.get().cards).toHaveLength(100);
  refreshArchive();
  loadMoreArchive();
  await vi.runAllTimersAsync();
  expect(archivedCards.get().cards).toHaveLength(200);
});
