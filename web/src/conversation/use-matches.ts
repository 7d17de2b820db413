import { useEffect, useState } from "react";
import { route } from "../navigation/navigate";
import { matchIds } from "../search/open";
import { useStore } from "../state/store";
import type { Source } from "./feed";
import { type Scan, scan } from "./scan";

/** The messages that have the address's words, once they are known. `isShown` says that the entry `at` has loaded. */
export function useMatches(source: Source, at: string | undefined, isShown: boolean): Scan | undefined {
  const words = useStore(route, (now) => now.words);
  const [last, setLast] = useState<Scan & { words: string }>();
  const matches = at && last?.words === words && last.ids.includes(at) ? last : undefined;

  useEffect(() => {
    if (!at || !words || !isShown || matches) return;
    const stop = new AbortController();
    scan(source, at, words, stop.signal).then(
      (found) => stop.signal.aborted || setLast({ ...found, words }),
      // The match itself can be read without the count.
      () => {},
    );
    return () => stop.abort();
  }, [source, at, words, isShown, matches]);

  useEffect(() => {
    matchIds.set(matches?.ids ?? []);
    return () => matchIds.set([]);
  }, [matches]);
  return matches;
}
