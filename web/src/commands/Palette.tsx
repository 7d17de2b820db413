import "./commands.css";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { api } from "../api/client";
import type { Card } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { currentCard } from "../board/selection";
import { wordMatcher } from "../filters/match";
import { Keys } from "../ui/Keys";
import { Modal } from "../ui/Modal";
import { cardItem, commandItems, editItems, filterItems, findCards, type Item } from "./palette-items";

const MOST_CARDS = 8;
const MOST_CARDS_UNASKED = 5;
const TYPING_PAUSE_MS = 100;

/** `found` is null while the answer for these words is on its way. */
function useArchiveSearch(q: string): { found: Card[] | null; failed?: boolean } {
  const [answer, setAnswer] = useState({ q: "", found: [] as Card[], failed: false });
  useEffect(() => {
    if (!q) return;
    let current = true;
    const timer = setTimeout(async () => {
      const found = await api.cards({ column: "archive", q, limit: MOST_CARDS }).catch(() => null);
      if (current) setAnswer({ q, found: found ?? [], failed: found === null });
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [q]);
  if (!q) return { found: [] };
  return answer.q === q ? answer : { found: null };
}

export function Palette() {
  const [typed, setTyped] = useState("");
  const [highlighted, setHighlighted] = useState("");
  const q = typed.trim();
  const archive = useArchiveSearch(q);

  // Worked out for each query and not for each live change, so that rows hold still under the cursor.
  const local = useMemo(() => {
    const card = currentCard();
    const fits = wordMatcher(q);
    const matching = (items: Item[]) => items.filter((item) => fits(item.label));
    return [
      { id: "edits", heading: card?.title, items: card ? matching(editItems(card)) : [] },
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
        items: matching([...commandItems(), ...(q ? filterItems() : [])]).slice(0, 12),
      },
    ];
  }, [q]);
  const groups = [...local, { id: "archive", heading: "Archive", items: archive.found?.map(cardItem) ?? [] }].filter(
    ({ items }) => items.length > 0,
  );
  const ids = groups.flatMap(({ items }) => items.map((item) => item.id));

  return (
    <Modal title="Search cards and commands" hideTitle className="palette" onClose={closeOverlay}>
      <Command
        label="Search cards and commands"
        shouldFilter={false}
        vimBindings={false}
        loop
        value={ids.includes(highlighted) ? highlighted : (ids[0] ?? "")}
        onValueChange={setHighlighted}
      >
        <div className="palette-field">
          <Search />
          <Command.Input placeholder="Search cards, the archive and commands…" value={typed} onValueChange={setTyped} />
        </div>
        <Command.List hidden={groups.length === 0}>
          {groups.map(({ id, heading, items }) => (
            <Command.Group key={id} value={id} heading={heading}>
              {items.map((item) => (
                <Row key={item.id} item={item} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
        {(groups.length === 0 || archive.failed) && (
          <p className="palette-note" role="status">
            {archive.failed ? "The archive could not be searched." : archive.found ? "Nothing matches." : "Searching…"}
          </p>
        )}
      </Command>
    </Modal>
  );
}

function Row({ item }: { item: Item }) {
  function choose() {
    closeOverlay();
    item.run();
  }
  return (
    <Command.Item className="menu-item" value={item.id} onSelect={choose}>
      {item.icon}
      <span className="truncate">{item.label}</span>
      {item.note && <span className="menu-end quiet truncate">{item.note}</span>}
      {item.binding && <Keys binding={item.binding} />}
    </Command.Item>
  );
}
