// The loaded part of one conversation. It starts at the end, and grows in both directions.

import { asFailure, type Failure } from "../api/failure";
import type { ConversationPage, Entry } from "../api/types";
import { coalesce } from "../state/coalesce";
import { createStore } from "../state/store";

export interface Source {
  page(cursor: { before?: string; after?: string }): Promise<ConversationPage>;
  entry(id: string): Promise<Entry>;
}

export interface Loaded {
  /** Oldest first. New entries join the last page. Empty before the first answer. */
  pages: Entry[][];
  before: string | null;
  after: string | null;
  /** Counts the times that all was replaced. */
  generation: number;
  failure?: Failure;
}

const FOLLOW_GAP_MS = 50;
const CURSOR_NO_LONGER_FITS = 409;

export type Feed = ReturnType<typeof createFeed>;

export function createFeed(source: Source) {
  const state = createStore<Loaded>({ pages: [], before: null, after: null, generation: 0 });
  const update = (change: Partial<Loaded>) => state.set({ ...state.get(), failure: undefined, ...change });

  async function loadEnd() {
    const { entries, before, after } = await source.page({});
    update({ pages: [entries], before, after, generation: state.get().generation + 1 });
  }

  async function loadNewer() {
    const cursor = state.get().after;
    if (cursor === null) return loadEnd();
    const { entries, after, has_newer } = await source.page({ after: cursor });
    const { pages } = state.get();
    update({ after, pages: entries.length > 0 ? pages.with(-1, [...(pages.at(-1) ?? []), ...entries]) : pages });
    if (has_newer && after !== cursor) await loadNewer();
  }

  async function loadOlder(cursor: string) {
    if (cursor !== state.get().before) return;
    const { entries, before } = await source.page({ before: cursor });
    update({ before, pages: [entries, ...state.get().pages] });
  }

  // One request at a time, so that each starts from the cursors that the last one left.
  let queue = Promise.resolve();
  function enqueue(task: () => Promise<void>): Promise<void> {
    queue = queue
      .then(task)
      .catch((error) => (asFailure(error).status === CURSOR_NO_LONGER_FITS ? loadEnd() : Promise.reject(error)))
      .catch((error) => update({ failure: asFailure(error) }));
    return queue;
  }

  return {
    state,
    follow: coalesce(() => enqueue(loadNewer), FOLLOW_GAP_MS),
    /** Asking twice with one cursor loads one page. */
    older: (cursor: string) => enqueue(() => loadOlder(cursor)),
    async uncut(id: string) {
      const whole = { ...(await source.entry(id)), truncated: false };
      update({ pages: state.get().pages.map((page) => page.map((entry) => (entry.id === id ? whole : entry))) });
    },
  };
}
