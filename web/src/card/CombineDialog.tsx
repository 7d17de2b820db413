import { useMemo, useState } from "react";
import type { Card } from "../api/types";
import { closeOverlay, overlay } from "../app/overlay";
import { useArchiveSearch } from "../archive/use-search";
import { Picker } from "../commands/Picker";
import { cardItem, findCards } from "../commands/palette-items";
import { handDraftOn } from "../prompts/draft";
import { editCard, named } from "./edit";

const MOST_SHOWN = 30;

function confirmCombine(card: Card, other: Card) {
  overlay.set({
    kind: "confirm",
    title: "Combine two cards?",
    text: `${named(card)} takes in the sessions and pull requests of ${named(other)}, which leaves the board. A session can be split off again.`,
    verb: "Combine",
    async run() {
      if (await editCard(card, { type: "combine", other: other.id })) handDraftOn(other.id, card.id);
    },
  });
}

export function CombineDialog({ card }: { card: Card }) {
  const [typed, setTyped] = useState("");
  const q = typed.trim();
  const archived = useArchiveSearch(q).found;
  const onBoard = useMemo(() => findCards(q), [q]);
  const items = [...onBoard, ...(archived ?? [])]
    .filter((other) => other.id !== card.id && other.machine === card.machine)
    .sort((a, b) => Number(b.project === card.project) - Number(a.project === card.project))
    .slice(0, MOST_SHOWN)
    .map((other) => ({ ...cardItem(other), run: () => confirmCombine(card, other) }));
  return (
    <Picker
      title="Combine with"
      placeholder={`Combine ${named(card)} with…`}
      groups={[{ id: "cards", items }]}
      note={items.length === 0 && (archived ? "No other card of this machine matches." : "Searching…")}
      typed={typed}
      onType={setTyped}
      onClose={closeOverlay}
    />
  );
}
