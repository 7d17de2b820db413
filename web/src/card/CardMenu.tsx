import * as Menu from "@radix-ui/react-dropdown-menu";
import { Ellipsis } from "lucide-react";
import type { KeyboardEvent, MouseEvent } from "react";
import type { Card } from "../api/types";
import { closeOverlay, type Overlay, overlay } from "../app/overlay";
import { selectedId } from "../board/selection";
import { bindingOf } from "../commands/bindings";
import { cards } from "../live/cards";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { useFocusReturn } from "../ui/Modal";
import { controlsOf, destinationsOf } from "./actions";
import { editCard } from "./edit";
import { ColumnIcon } from "./StatusIcon";
import { COLUMNS } from "./vocabulary";

function openMenu(card: Card, x: number, y: number, align: "start" | "end") {
  if (!route.get().card) selectedId.set(card.id);
  overlay.set({ kind: "menu", card, x, y, align, movesOnly: false });
}

export function openMenuAtPointer(card: Card, event: MouseEvent) {
  event.preventDefault();
  openMenu(card, event.clientX, event.clientY, "start");
}

export function MenuButton({ card }: { card: Card }) {
  function open(event: MouseEvent) {
    const { right, bottom } = event.currentTarget.getBoundingClientRect();
    openMenu(card, right, bottom, "end");
  }
  return (
    <IconButton className="menu-button" icon={Ellipsis} label="Card actions" aria-haspopup="menu" onClick={open} />
  );
}

export function CardMenu({ card: opened, x, y, align, movesOnly }: Extract<Overlay, { kind: "menu" }>) {
  const card = useStore(cards, (all) => all.get(opened.id)) ?? opened;
  const restoreFocus = useFocusReturn();
  const controls = (movesOnly ? [] : controlsOf(card))
    .filter((control) => control.action !== "move")
    .map(({ label, icon: Icon, key, run }) => ({ label, key, icon: <Icon />, run: () => run(card) }));
  const moves = destinationsOf(card).map((column) => ({
    label: COLUMNS[column].label,
    key: String(Object.keys(COLUMNS).indexOf(column) + 1),
    icon: <ColumnIcon column={column} />,
    run: () => void editCard(card, { type: "move", column }),
  }));

  // Closing comes first, because the choice may open a dialog in the menu's place.
  function choose(event: { preventDefault(): void }, run: () => void) {
    event.preventDefault();
    closeOverlay();
    run();
  }
  function chooseByKey(event: KeyboardEvent) {
    const chosen = [...controls, ...moves].find(({ key }) => key === bindingOf(event.nativeEvent));
    if (chosen) choose(event, chosen.run);
  }
  const item = ({ label, key, icon, run }: (typeof controls)[number]) => (
    <Menu.Item key={label} className="menu-item" aria-label={label} onSelect={(event) => choose(event, run)}>
      {icon}
      {label}
      <Keys binding={key} />
    </Menu.Item>
  );

  return (
    <Menu.Root open modal={false} onOpenChange={closeOverlay}>
      <Menu.Trigger className="menu-anchor" style={{ left: x, top: y }} tabIndex={-1} aria-label="Card actions" />
      <Menu.Portal>
        <Menu.Content
          className="menu"
          align={align}
          sideOffset={4}
          collisionPadding={8}
          loop
          onKeyDown={chooseByKey}
          onCloseAutoFocus={restoreFocus}
        >
          {controls.map(item)}
          {controls.length > 0 && moves.length > 0 && <Menu.Separator className="menu-separator" />}
          {moves.length > 0 && (
            <Menu.Group aria-label="Move to">
              <Menu.Label className="menu-label">Move to</Menu.Label>
              {moves.map(item)}
            </Menu.Group>
          )}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
