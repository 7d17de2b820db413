// The loaded part of one conversation. It starts at the end or around one entry, and grows in both directions.

import { asFailure, type Failure } from "../api/failure";
import type { ConversationPage, Entry } from "../api/types";
import { coalesce } from "../state/coalesce";
import { createStore } from "../state/store";
import { cursorOf } from "./position";

export interface Source {
  page(cursor: { before?: string; after?: string }): Promise<ConversationPage>;
  entry(id: string): Promise<Entry>;
}

export interface Loaded {
  /** Oldest first. New entries join the last page. Empty before the first answer. */
  pages: Entry[][];
  before: string | null;
  after: string | null;
  /** The loaded part stops short of the end. It then grows only when asked, and does not follow. */
  adrift: boolean;
  /** The entry that was asked for, or that the conversation no longer has it. */
  found?: Entry | "gone";
  /** Counts the times that all was replaced. */
  generation: number;
  failure?: Failure;
}

const FOLLOW_GAP_MS = 50;
const CURSOR_NO_LONGER_FITS = 409;

export type Feed = ReturnType<typeof createFeed>;

/** With `at`, it starts around the entry of that id. */
export function createFeed(source: Source, at?: string) {
  const state = createStore<Loaded>({ pages: [], before: null, after: null, adrift: false, generation: 0 });
  const update = (change: Partial<Loaded>) => state.set({ ...state.get(), failure: undefined, ...change });

  const replace = (change: Partial<Loaded>) => update({ ...change, generation: state.get().generation + 1 });
  const fetchWhole = async (id: string) => ({ ...(await source.entry(id)), truncated: false });

  async function loadEnd() {
    const { entries, before, after } = await source.page({});
    replace({ pages: [entries], before, after, adrift: false, found: at ? "gone" : undefined });
  }

  async function loadAround(id: string) {
    const cursor = cursorOf(id);
    const [older, newer] = await Promise.all([source.page({ before: cursor }), source.page({ after: cursor })]);
    // A server that has just started may not have come to the transcript yet.
    if (newer.after === null) return replace({ pages: [[]] });
    const cut = newer.entries.find((entry) => entry.id === id);
    if (!cut) return loadEnd();
    // The match may lie past the cut. A call and its result share a row, which must not grow once it is in view.
    const isWanted = (entry: Entry) => entry === cut || (cut.tool && entry.tool?.id === cut.tool.id);
    const entries = await Promise.all(
      [...older.entries, ...newer.entries].map((entry) =>
        entry.truncated && isWanted(entry) ? fetchWhole(entry.id) : entry,
      ),
    );
    replace({ pages: [entries], before: older.before, after: newer.after, adrift: newer.has_newer, found: cut });
  }

  /** Says whether there is more. */
  async function loadNewer(cursor: string): Promise<boolean> {
    if (cursor !== state.get().after) return false;
    const { entries, after, has_newer } = await source.page({ after: cursor });
    const { pages, adrift } = state.get();
    const more = has_newer && after !== cursor;
    const grown = entries.length > 0 ? pages.with(-1, [...(pages.at(-1) ?? []), ...entries]) : pages;
    update({ after, pages: grown, adrift: adrift && more });
    return more;
  }

  async function catchUp(): Promise<void> {
    const { after, adrift, found, failure } = state.get();
    if (after === null) return at && !found ? loadAround(at) : loadEnd();
    // Without its failure, the list asks again for what it lacks.
    if (adrift) return failure && update({});
    if (await loadNewer(after)) await catchUp();
  }

  async function loadOlder(cursor: string) {
    if (cursor !== state.get().before) return;
    const { entries, before } = await source.page({ before: cursor });
    update({ before, pages: [entries, ...state.get().pages] });
  }

  // One request at a time, so that each starts from the cursors that the last one left.
  let queue = Promise.resolve();
  function enqueue(task: () => Promise<unknown>): Promise<void> {
    queue = queue
      .then(async () => void (await task()))
      .catch((error) => (asFailure(error).status === CURSOR_NO_LONGER_FITS ? loadEnd() : Promise.reject(error)))
      .catch((error) => update({ failure: asFailure(error) }));
    return queue;
  }

  return {
    state,
    follow: coalesce(() => enqueue(catchUp), FOLLOW_GAP_MS),
    /** Asking twice with one cursor loads one page. */
    older: (cursor: string) => enqueue(() => loadOlder(cursor)),
    newer: (cursor: string) => enqueue(() => loadNewer(cursor)),
    async uncut(id: string) {
      const whole = await fetchWhole(id);
      update({ pages: state.get().pages.map((page) => page.map((entry) => (entry.id === id ? whole : entry))) });
    },
  };
}
