import { select } from "../board/selection";
import { navigate, route } from "../navigation/navigate";
import { createStore } from "../state/store";
import { destination, type Hit, type Snippet } from "./hits";

/** Counts the times that a match was asked for. The address may name it already, with the reader far from it. */
export const matchRequests = createStore(0);

export function showMatch() {
  matchRequests.set(matchRequests.get() + 1);
}

/** The entries of the open conversation that match, oldest first. */
export const matchIds = createStore<string[]>([]);

/** The last match leads to the first. */
export function stepThroughMatches(by: 1 | -1) {
  const ids = matchIds.get();
  const at = ids.at((ids.indexOf(route.get().at) + by) % ids.length);
  if (at) navigate({ at }, "replace");
}

export function openHit(hit: Hit, snippet?: Snippet) {
  select(hit.id);
  navigate(destination(hit, snippet));
  showMatch();
}

export function showAllResults(search: string) {
  navigate({ page: "search", card: "", search });
}
