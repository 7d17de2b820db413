import "./picker.css";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type Ref, useEffect, useRef, useState } from "react";
import { Keys } from "../ui/Keys";
import { Modal } from "../ui/Modal";
import { bindingOf } from "./bindings";
import type { Item } from "./palette-items";

interface Props {
  title: string;
  placeholder: string;
  /** Those that fit what is typed. */
  groups: { id: string; heading?: string; items: Item[] }[];
  note?: ReactNode;
  className?: string;
  field?: Ref<HTMLInputElement>;
  /** At the end of the field, and below it. */
  status?: ReactNode;
  tools?: ReactNode;
  /** The first row is not known yet. Enter then waits for it. */
  pending?: boolean;
  typed: string;
  onType(typed: string): void;
  onClose(): void;
}

/** A dialog in which typing narrows a list, and Enter picks from it. */
export function Picker({ title, placeholder, groups, note, typed, onType, onClose, ...more }: Props) {
  const { className = "", field, status, tools, pending } = more;
  const [highlighted, setHighlighted] = useState("");
  const [entered, setEntered] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const shown = groups.filter(({ items }) => items.length > 0);
  const items = shown.flatMap((group) => group.items);
  const selected = items.find(({ id }) => id === highlighted) ?? items[0];

  // Other words start at the top, whether they were typed or came from `tools`.
  const [highlightedFor, setHighlightedFor] = useState(typed);
  if (highlightedFor !== typed) {
    setHighlightedFor(typed);
    setHighlighted("");
    setEntered(false);
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: other words are the reason to scroll
  useEffect(() => void list.current?.scrollTo(0, 0), [typed]);

  function choose(item: Item) {
    onClose();
    item.run();
  }
  useEffect(() => {
    if (!entered || pending) return;
    setEntered(false);
    if (selected) choose(selected);
  });
  function onKeyDown(event: KeyboardEvent) {
    const key = bindingOf(event.nativeEvent);
    const bound = key === "Mod+Enter" && items.find(({ binding }) => binding === key);
    const isEarly = key === "Enter" && pending && !highlighted;
    if (bound || isEarly) event.preventDefault();
    if (bound) choose(bound);
    if (isEarly) setEntered(true);
  }

  return (
    <Modal title={title} hideTitle className={`palette ${className}`} onClose={onClose}>
      <Command
        label={title}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={selected?.id ?? ""}
        onValueChange={setHighlighted}
        onKeyDown={onKeyDown}
      >
        <div className="palette-field">
          <Search />
          <Command.Input
            ref={field}
            placeholder={placeholder}
            autoCapitalize="none"
            value={typed}
            onValueChange={onType}
          />
          {status}
        </div>
        {tools}
        <Command.List ref={list} hidden={shown.length === 0}>
          {shown.map(({ id, heading, items }) => (
            <Command.Group key={id} value={id} heading={heading}>
              {items.map((item) => (
                <Row key={item.id} item={item} onSelect={() => choose(item)} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
      {note && (
        <p className="palette-note" role="status">
          {note}
        </p>
      )}
    </Modal>
  );
}

function Row({ item, onSelect }: { item: Item; onSelect(): void }) {
  return (
    <Command.Item
      className={item.view ? "menu-item hit" : "menu-item"}
      value={item.id}
      data-unavailable={item.unavailable}
      onSelect={onSelect}
    >
      {item.view ?? (
        <>
          {item.icon}
          <span className="truncate">{item.label}</span>
          {item.note && <span className="menu-end quiet truncate">{item.note}</span>}
          {item.binding && <Keys binding={item.binding} />}
        </>
      )}
    </Command.Item>
  );
}
