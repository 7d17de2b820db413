import "./commands.css";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import { Keys } from "../ui/Keys";
import { Modal } from "../ui/Modal";
import type { Item } from "./palette-items";

interface Props {
  title: string;
  placeholder: string;
  /** Those that fit what is typed. */
  groups: { id: string; heading?: string; items: Item[] }[];
  note?: string | false;
  typed: string;
  onType(typed: string): void;
  onClose(): void;
}

/** A dialog in which typing narrows a list, and Enter picks from it. */
export function Picker({ title, placeholder, groups, note, typed, onType, onClose }: Props) {
  const [highlighted, setHighlighted] = useState("");
  const shown = groups.filter(({ items }) => items.length > 0);
  const ids = shown.flatMap(({ items }) => items.map((item) => item.id));
  function type(text: string) {
    setHighlighted("");
    onType(text);
  }
  return (
    <Modal title={title} hideTitle className="palette" onClose={onClose}>
      <Command
        label={title}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={ids.includes(highlighted) ? highlighted : (ids[0] ?? "")}
        onValueChange={setHighlighted}
      >
        <div className="palette-field">
          <Search />
          <Command.Input placeholder={placeholder} autoCapitalize="none" value={typed} onValueChange={type} />
        </div>
        <Command.List hidden={shown.length === 0}>
          {shown.map(({ id, heading, items }) => (
            <Command.Group key={id} value={id} heading={heading}>
              {items.map((item) => (
                <Row key={item.id} item={item} onClose={onClose} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
        {note && (
          <p className="palette-note" role="status">
            {note}
          </p>
        )}
      </Command>
    </Modal>
  );
}

function Row({ item, onClose }: { item: Item; onClose(): void }) {
  function choose() {
    onClose();
    item.run();
  }
  return (
    <Command.Item className="menu-item" value={item.id} data-unavailable={item.unavailable} onSelect={choose}>
      {item.icon}
      <span className="truncate">{item.label}</span>
      {item.note && <span className="menu-end quiet truncate">{item.note}</span>}
      {item.binding && <Keys binding={item.binding} />}
    </Command.Item>
  );
}
