import { useEffect, useRef } from "react";
import { overlay } from "../app/overlay";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { revealId, selectedId } from "./selection";

/** Ties a card's link to the selection: focusing it selects the card, and selecting by key focuses it. */
export function useSelectable(id: string) {
  const ref = useRef<HTMLAnchorElement>(null);
  const selected = useStore(selectedId, (current) => current === id);
  const wanted = useStore(revealId, (current) => current === id);
  useEffect(() => {
    if (!wanted) return;
    const busy = route.get().card || overlay.get() || document.activeElement instanceof HTMLInputElement;
    if (!busy) ref.current?.focus({ preventScroll: true });
    ref.current?.closest("[data-card-id]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    revealId.set("");
  }, [wanted]);
  const choose = () => selectedId.set(id);
  return { selected, link: { ref, to: { card: id, agent: "" }, onFocus: choose, onClick: choose } };
}
