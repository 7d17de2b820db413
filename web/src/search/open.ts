import { select } from "../board/selection";
import { navigate } from "../navigation/navigate";
import { createStore } from "../state/store";
import { destination, type Hit, type Snippet } from "./hits";

/** Counts the times that a match was asked for. The address may name it already, with the reader far from it. */
export const matchRequests = createStore(0);

export function showMatch() {
  matchRequests.set(matchRequests.get() + 1);
}

export function openHit(hit: Hit, snippet?: Snippet) {
  select(hit.id);
  navigate(destination(hit, snippet));
  showMatch();
}

export function showAllResults(search: string) {
  navigate({ page: "search", card: "", search });
}
