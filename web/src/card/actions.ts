// The controls for `card.actions`. Menus, keys, the palette and the help all read this one table.

import {
  Archive,
  ArchiveRestore,
  ArrowRightLeft,
  BrushCleaning,
  FileDiff,
  FolderCode,
  GitBranchPlus,
  GitFork,
  type LucideIcon,
  Mail,
  MailOpen,
  Pencil,
  Pin,
  PinOff,
  Redo2,
  Rewind,
  SquareTerminal,
  Terminal,
  Undo2,
} from "lucide-react";
import type { Card, CardAction, Column } from "../api/types";
import { overlay } from "../app/overlay";
import { passSelectionOn } from "../board/selection";
import { chooseCheckpoint, forkCard, undoCheckpoint } from "../conversation/lineage";
import { closeCard, openCard, route } from "../navigation/navigate";
import { openEditor } from "../terminal/open-editor";
import { openShell } from "../terminal/open-shell";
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

function sending(
  type: "pin" | "unpin" | "mark_read" | "mark_unread" | "archive" | "restore",
): Pick<Control, "action" | "run"> {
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
  { action: "attach", label: "Terminal", icon: SquareTerminal, key: "t", run: (card) => openCard(card.id, "terminal") },
  { action: "show_changes", label: "Changes", icon: FileDiff, key: "d", run: (card) => openCard(card.id, "changes") },
  { action: "open_shell", label: "New shell", icon: Terminal, key: "Shift+t", run: openShell },
  { action: "open_editor", label: "Open in editor", icon: FolderCode, key: "o", run: openEditor },
  { action: "fork", label: "Fork", icon: GitFork, key: "b", run: (card) => forkCard(card, { worktree: false }) },
  {
    action: "fork_in_worktree",
    label: "Fork in a new worktree",
    icon: GitBranchPlus,
    key: "Shift+b",
    run: (card) => forkCard(card, { worktree: true }),
  },
  { action: "checkpoint", label: "Go back to a turn…", icon: Rewind, key: "v", run: chooseCheckpoint },
  { action: "undo_checkpoint", label: "Undo the checkpoint", icon: Redo2, key: "Shift+v", run: undoCheckpoint },
  {
    action: "cleanup",
    label: "Clean up…",
    icon: BrushCleaning,
    key: "Shift+x",
    run: (card) => overlay.set({ kind: "cleanup", card }),
  },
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

/** Does what the action's control does, asking first where that does. */
export function perform(card: Card, action: CardAction) {
  controlsOf(card)
    .find((control) => control.action === action)
    ?.run(card);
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
