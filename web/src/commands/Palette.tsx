import { useMemo, useState } from "react";
import { closeOverlay } from "../app/overlay";
import { useArchiveSearch } from "../archive/use-search";
import { currentCard } from "../board/selection";
import { wordMatcher } from "../filters/match";
import { Picker } from "./Picker";
import { cardItem, commandItems, editItems, filterItems, findCards, type Item, settingItems } from "./palette-items";

const MOST_CARDS = 8;
const MOST_CARDS_UNASKED = 5;

export function Palette() {
  const [typed, setTyped] = useState("");
  const q = typed.trim();
  const archive = useArchiveSearch(q);
  // An answer is for the ask that showed when the palette opened.
  const [opened] = useState(currentCard);

  // Worked out for each query and not for each live change, so that rows hold still under the cursor.
  const local = useMemo(() => {
    const now = currentCard();
    const card = now && { ...now, asks: now.id === opened?.id ? opened.asks : [] };
    const fits = wordMatcher(q);
    const matching = (items: Item[]) => items.filter((item) => fits(`${item.label} ${item.words ?? ""}`));
    const all = card ? matching(editItems(card)) : [];
    // Enter on the first row must not answer for someone who was only searching.
    const [answers, edits] = [all.filter((item) => item.answers), all.filter((item) => !item.answers)];
    const answering = { id: "answers", heading: "Answer", items: answers };
    const isAskedFor = q.length > 1 && answers.some(({ label }) => label.toLowerCase().startsWith(q.toLowerCase()));
    return [
      ...(isAskedFor ? [answering] : []),
      { id: "edits", heading: card?.title, items: edits.filter((item) => !item.unavailable) },
      {
        id: "cards",
        heading: "Cards",
        items: findCards(q)
          .slice(0, q ? MOST_CARDS : MOST_CARDS_UNASKED)
          .map(cardItem),
      },
      {
        id: "commands",
        heading: "Commands",
        items: matching([...commandItems(), ...(q ? [...filterItems(), ...settingItems()] : [])]).slice(0, 14),
      },
      ...(isAskedFor ? [] : [answering]),
      { id: "unavailable", heading: "Not available for this card", items: edits.filter((item) => item.unavailable) },
    ];
  }, [q, opened]);
  const groups = [...local, { id: "archive", heading: "Archive", items: archive.found?.map(cardItem) ?? [] }];
  const nothing =
    groups.every(({ items }) => items.length === 0) && (archive.found ? "Nothing matches." : "Searching…");

  return (
    <Picker
      title="Search cards and commands"
      placeholder="Search cards, the archive and commands…"
      groups={groups}
      note={archive.failed ? "The archive could not be searched." : nothing}
      typed={typed}
      onType={setTyped}
      onClose={closeOverlay}
    />
  );
}
