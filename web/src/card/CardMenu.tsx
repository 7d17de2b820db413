import * as Menu from "@radix-ui/react-dropdown-menu";
import { ChevronRight, Ellipsis, Lock } from "lucide-react";
import { Fragment, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import type { Card } from "../api/types";
import { closeOverlay, type Overlay, overlay } from "../app/overlay";
import { verbOfMove } from "../asks/controls";
import { selectedId } from "../board/selection";
import { bindingOf } from "../commands/bindings";
import { useCard } from "../live/cards";
import { route } from "../navigation/navigate";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { Hint } from "../ui/Hint";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { useFocusReturn } from "../ui/Modal";
import { destinationsOf, type Offer, offersOf } from "./actions";
import { moveCard } from "./drive";
import { ColumnIcon } from "./StatusIcon";
import { COLUMNS } from "./vocabulary";

function openMenu(card: Card, x: number, y: number, side: "left" | "right") {
  if (!route.get().card) selectedId.set(card.id);
  overlay.set({ kind: "menu", card, x, y, side, movesOnly: false });
}

export function openMenuAtPointer(card: Card, event: MouseEvent) {
  event.preventDefault();
  openMenu(card, event.clientX, event.clientY, "right");
}

export function MenuButton({ card }: { card: Card }) {
  function open(event: MouseEvent) {
    const { right, bottom } = event.currentTarget.getBoundingClientRect();
    openMenu(card, right, bottom, "left");
  }
  return (
    <IconButton className="menu-button" icon={Ellipsis} label="Card actions" aria-haspopup="menu" onClick={open} />
  );
}

interface Choice {
  label: string;
  key: string;
  icon: ReactNode;
  note?: string;
  run(): void;
}

/** Closing comes first, because the choice may open a dialog in the menu's place. */
function choose(event: { preventDefault(): void }, run: () => void) {
  event.preventDefault();
  closeOverlay();
  run();
}

function item({ label, key, icon, note, run }: Choice) {
  return (
    <Menu.Item key={label} className="menu-item" aria-label={label} onSelect={(event) => choose(event, run)}>
      {icon}
      {label}
      {note && <span className="quiet">{note}</span>}
      <Keys binding={key} />
    </Menu.Item>
  );
}

/** One row for each obstacle, which may stand in the way of many controls. */
function obstacles(offers: Offer[]) {
  const reasons = new Map(offers.flatMap(({ why }) => (why ? [[why.message, why.hint]] : [])));
  return [...reasons].map(([message, hint]) => (
    <Menu.Item
      key={message}
      className="menu-item menu-obstacle"
      aria-disabled
      onSelect={(event) => event.preventDefault()}
    >
      <Lock />
      <span>
        {offers.flatMap(({ why, label }) => (why?.message === message ? label.replace("…", "") : [])).join(", ")}
        <small>
          {message}. <Hint text={hint} />
        </small>
      </span>
    </Menu.Item>
  ));
}

export function CardMenu({ card: opened, x, y, side, movesOnly }: Extract<Overlay, { kind: "menu" }>) {
  // An answer is for the ask that showed when the menu opened.
  const card = { ...useCard(opened), asks: opened.asks };
  const restoreFocus = useFocusReturn();
  const phone = useStore(isPhone);
  const offers = movesOnly ? [] : offersOf(card).filter(({ action }) => action !== "move" && action !== "answer");
  const choice = ({ label, icon: Icon, key, run }: Offer): Choice => ({
    label,
    key,
    icon: <Icon />,
    run: () => run(card),
  });
  const section = (name: string) =>
    offers
      .filter((offer) => offer.section === name && !offer.why)
      .map(choice)
      .map(item);
  const moves = destinationsOf(card).map((column) => ({
    label: COLUMNS[column].label,
    key: String(Object.keys(COLUMNS).indexOf(column) + 1),
    icon: <ColumnIcon column={column} />,
    note: column === "in_progress" && card.asks[0] ? `to ${verbOfMove(card.asks[0])}` : undefined,
    run: () => moveCard(card, column),
  }));

  function chooseByKey(event: KeyboardEvent) {
    const chosen = [...offers.map(choice), ...moves].find(({ key }) => key === bindingOf(event.nativeEvent));
    if (chosen) choose(event, chosen.run);
  }

  const rare = section("Reshape");
  const more = (
    <Menu.Sub key="more">
      <Menu.SubTrigger className="menu-item">
        <Ellipsis />
        More
        <ChevronRight className="menu-arrow" />
      </Menu.SubTrigger>
      <Menu.Portal>
        <Menu.SubContent className="menu" sideOffset={4} alignOffset={-4} collisionPadding={8} loop>
          {rare}
        </Menu.SubContent>
      </Menu.Portal>
    </Menu.Sub>
  );
  // A phone has no room beside the menu.
  const folds = rare.length > 2 && !phone;
  const moveGroup = (
    <Menu.Group key="moves" aria-label="Move to">
      <Menu.Label className="menu-label">Move to</Menu.Label>
      {moves.map(item)}
    </Menu.Group>
  );
  const parts = Object.entries({
    drive: section("Drive"),
    look: section("Look"),
    pullRequest: section("Pull request"),
    organise: [...section("Organise"), ...(folds ? [more] : rare)],
    moves: moves.length > 0 ? [moveGroup] : [],
    obstacles: obstacles(offers),
  }).filter(([, rows]) => rows.length > 0);

  return (
    <Menu.Root open modal={false} onOpenChange={closeOverlay}>
      <Menu.Trigger className="menu-anchor" style={{ left: x, top: y }} tabIndex={-1} aria-label="Card actions" />
      <Menu.Portal>
        <Menu.Content
          className="menu card-menu"
          side={side}
          align="start"
          collisionPadding={8}
          loop
          onKeyDown={chooseByKey}
          onCloseAutoFocus={restoreFocus}
        >
          {parts.map(([name, rows], index) => (
            <Fragment key={name}>
              {index > 0 && <Menu.Separator className="menu-separator" />}
              {rows}
            </Fragment>
          ))}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
