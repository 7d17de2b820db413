// Finds every message that has a search result's words. The server names only the best three.

import type { Entry } from "../api/types";
import type { Source } from "./feed";
import { findMatches } from "./matches";
import { cursorOf } from "./position";
import { keyOf } from "./rows";
import { valuesOf } from "./tool-input";

export interface Scan {
  /** Of the entries that match, oldest first. */
  ids: string[];
  /** All of the conversation was read. */
  complete: boolean;
}

/** In each direction. A transcript can have hundreds of megabytes. */
const MOST_REQUESTS = 100;

function hasWords({ kind, text }: Entry, words: string): boolean {
  const shown = kind === "tool_call" ? valuesOf(text) : text;
  return words.split(" ").every((word) => findMatches(shown, word).length > 0);
}

/** Reads outwards from the entry `at`, which counts as a match. It stops early once `signal` aborts. */
export async function scan(source: Source, at: string, words: string, signal: AbortSignal): Promise<Scan> {
  /** Gives the matches, nearest first. */
  async function read(direction: "before" | "after") {
    const found: Entry[] = [];
    let cursor: string | null = cursorOf(at);
    let requests = 0;
    const mayAsk = () => !signal.aborted && ++requests <= MOST_REQUESTS;
    while (cursor !== null && mayAsk()) {
      const page = await source.page({ [direction]: cursor });
      for (const entry of direction === "before" ? page.entries.toReversed() : page.entries) {
        const matches = entry.id === at || hasWords(entry, words);
        if (matches || (entry.truncated && mayAsk() && hasWords(await source.entry(entry.id), words)))
          found.push(entry);
      }
      cursor = direction === "before" || page.has_newer ? page[direction] : null;
    }
    return { found, complete: requests <= MOST_REQUESTS };
  }

  const [older, newer] = await Promise.all([read("before"), read("after")]);
  // Two copies of an entry share a row.
  const ids = new Map<string, string>();
  for (const entry of [...older.found.toReversed(), ...newer.found]) {
    if (entry.id === at || !ids.has(keyOf(entry))) ids.set(keyOf(entry), entry.id);
  }
  return { ids: [...ids.values()], complete: older.complete && newer.complete };
}
