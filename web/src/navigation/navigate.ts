import { createStore } from "../state/store";
import { changeRoute, formatRoute, parseRoute, type Route } from "./route";

const fromAddress = () => parseRoute(location.pathname, location.search);

export const route = createStore(fromAddress());

export function followHistory() {
  addEventListener("popstate", () => route.set(fromAddress()));
}

/** Use `replace` for steps that the back button should skip, such as each letter of a filter. */
export function navigate(change: Partial<Route>, how: "push" | "replace" = "push") {
  const address = formatRoute(changeRoute(route.get(), change));
  if (address === location.pathname + location.search) return;
  if (how === "push") history.pushState(null, "", address);
  else history.replaceState(null, "", address);
  route.set(fromAddress());
}

export function openCard(card: string, tab = route.get().tab) {
  navigate({ card, tab, agent: "", at: "" }, route.get().card ? "replace" : "push");
}

export function closeCard() {
  navigate({ card: "" });
}
