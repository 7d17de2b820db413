// The controls for `card.actions`. Menus, keys, the palette and the help all read this one table.

import {
  Archive,
  ArchiveRestore,
  ArrowRightLeft,
  type LucideIcon,
  Mail,
  MailOpen,
  Pencil,
  Pin,
  PinOff,
  Undo2,
} from "lucide-react";
import type { Card, CardAction, Column } from "../api/types";
import { overlay } from "../app/overlay";
import { passSelectionOn } from "../board/selection";
import { closeCard, route } from "../navigation/navigate";
import { editCard } from "./edit";

export interface Control {
  action: CardAction;
  label: string;
  icon: LucideIcon;
  key: string;
  /** Picks between two wordings of one action. */
  fits?(card: Card): boolean;
  run(card: Card): void;
}

const isArchived = (card: Card) => card.column === "archive";

function sending(type: Exclude<CardAction, "rename" | "move">): Pick<Control, "action" | "run"> {
  return {
    action: type,
    run(card) {
      const leaves = type === "archive" ? !card.blocked : type === "restore" && isArchived(card);
      if (leaves) passSelectionOn(card.id);
      // An open card would at once be read again.
      if (type === "mark_unread" && route.get().card === card.id) closeCard();
      void editCard(card, { type });
    },
  };
}

const CONTROLS: Control[] = [
  { ...sending("pin"), label: "Pin", icon: Pin, key: "p" },
  { ...sending("unpin"), label: "Unpin", icon: PinOff, key: "p" },
  { action: "rename", label: "Rename…", icon: Pencil, key: "r", run: (card) => overlay.set({ kind: "rename", card }) },
  { ...sending("mark_read"), label: "Mark as read", icon: MailOpen, key: "u" },
  { ...sending("mark_unread"), label: "Mark as unread", icon: Mail, key: "u" },
  { action: "move", label: "Move to…", icon: ArrowRightLeft, key: "m", run: (card) => openMenuAtCard(card, true) },
  { ...sending("archive"), label: "Archive", icon: Archive, key: "e" },
  { ...sending("restore"), label: "Restore", icon: ArchiveRestore, key: "e", fits: isArchived },
  { ...sending("restore"), label: "Place automatically", icon: Undo2, key: "a", fits: (card) => !isArchived(card) },
];

export function controlsOf(card: Card): Control[] {
  return CONTROLS.filter((control) => card.actions.includes(control.action) && (control.fits?.(card) ?? true));
}

/** Archiving has a control of its own. */
export function destinationsOf(card: Card): Column[] {
  return card.move_targets.filter((column) => column !== card.column && column !== "archive");
}

/** For a key press, which has no pointer to put the menu at. */
export function openMenuAtCard(card: Card, movesOnly: boolean) {
  const anchor = document.querySelector(
    route.get().card ? ".detail-bar .menu-button" : `[data-card-id="${CSS.escape(card.id)}"]`,
  );
  const { right = innerWidth / 2, bottom = innerHeight / 3 } = anchor?.getBoundingClientRect() ?? {};
  overlay.set({ kind: "menu", card, x: right, y: Math.min(bottom, innerHeight), align: "end", movesOnly });
}

/** Each key with all that it may do, such as "Pin / Unpin". */
export function controlsByKey(): Map<string, string> {
  const labels = new Map<string, string>();
  for (const { key, label } of CONTROLS) labels.set(key, labels.has(key) ? `${labels.get(key)} / ${label}` : label);
  return labels;
}
