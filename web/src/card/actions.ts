// The controls for `card.actions`. Menus, keys, the palette, the detail's bar and the help all read this one table.

import {
  Archive,
  ArchiveRestore,
  ArrowDown,
  ArrowRightLeft,
  ArrowUp,
  Bell,
  BellOff,
  BrushCleaning,
  CircleStop,
  Eraser,
  Fence,
  FileDiff,
  FolderCode,
  GitBranchPlus,
  GitFork,
  Import,
  type LucideIcon,
  Mail,
  MailOpen,
  Merge,
  Pencil,
  Pin,
  PinOff,
  Play,
  Power,
  Redo2,
  Reply,
  Rewind,
  Split,
  SquarePen,
  SquareTerminal,
  Terminal,
  Undo2,
  UserCheck,
} from "lucide-react";
import type { Card, CardAction, Column, Unavailable } from "../api/types";
import { overlay } from "../app/overlay";
import { ANSWER_CONTROLS, optionControls } from "../asks/controls";
import { BOARD_COLUMNS } from "../board/order";
import { canShift, shift } from "../board/reorder";
import { passSelectionOn } from "../board/selection";
import { chooseCheckpoint, forkCard, undoCheckpoint } from "../conversation/lineage";
import { LINK_CONTROLS, PULL_REQUEST_CONTROLS } from "../github/controls";
import { closeCard, openCard, route } from "../navigation/navigate";
import { startReply } from "../prompts/focus";
import { isHub } from "../team/hub";
import { openTerminal } from "../terminal/choice";
import { openEditor } from "../terminal/open-editor";
import { openShell } from "../terminal/open-shell";
import { toast } from "../ui/toasts";
import { commandCard, confirmStop, confirmTakeOver, startCard } from "./drive";
import { editCard } from "./edit";

export interface Control {
  /** A gate is a setting, which the server does not list among a card's actions. */
  action: CardAction | "add_gate";
  label: string;
  icon: LucideIcon;
  key: string;
  /** Picks between two wordings of one action. */
  fits?(card: Card): boolean;
  run(card: Card): void;
}

/** A control that fits a card. With `why`, it cannot be used now. */
export type Offer = Control & { section: string; why?: Unavailable };

const isArchived = (card: Card) => card.column === "archive";

function sending(type: "pin" | "unpin" | "mute" | "unmute" | "mark_read" | "mark_unread" | "archive" | "restore") {
  return {
    action: type,
    run(card: Card) {
      const leaves = type === "archive" ? !card.blocked : type === "restore" && isArchived(card);
      if (leaves) passSelectionOn(card.id);
      // An open card would at once be read again.
      if (type === "mark_unread" && route.get().card === card.id) closeCard();
      void editCard(card, { type });
    },
  };
}

function commanding(type: "resume" | "interrupt") {
  return { action: type, run: (card: Card) => void commandCard(card, type) };
}

function shifting(by: 1 | -1) {
  return { action: "reorder", fits: (card: Card) => canShift(card, by), run: (card: Card) => shift(card, by) } as const;
}

const opening =
  (kind: "rename" | "task" | "split" | "combine" | "cleanup" | "gate" | "forget" | "assign") => (card: Card) =>
    overlay.set({ kind, card });

const SECTIONS: Record<string, Control[]> = {
  Answer: ANSWER_CONTROLS,
  Drive: [
    { action: "start", label: "Start", icon: Play, key: "s", run: startCard },
    { ...commanding("resume"), label: "Resume", icon: Play, key: "s" },
    { action: "take_over", label: "Take over…", icon: Import, key: "s", run: confirmTakeOver },
    { action: "edit_task", label: "Edit task…", icon: SquarePen, key: "Shift+e", run: opening("task") },
    { action: "send", label: "Write a prompt", icon: Reply, key: "c", run: startReply },
    { ...commanding("interrupt"), label: "Interrupt", icon: CircleStop, key: "i" },
    { action: "stop", label: "Stop…", icon: Power, key: "Shift+s", run: confirmStop },
  ],
  Look: [
    { action: "attach", label: "Open terminal", icon: SquareTerminal, key: "t", run: openTerminal },
    {
      action: "show_changes",
      label: "Review changes",
      icon: FileDiff,
      key: "d",
      run: ({ id }) => openCard(id, "changes"),
    },
    { action: "open_shell", label: "New shell", icon: Terminal, key: "Shift+t", run: (card) => openShell(card) },
    { action: "open_editor", label: "Open in editor", icon: FolderCode, key: "o", run: (card) => openEditor(card) },
  ],
  "Pull request": PULL_REQUEST_CONTROLS,
  Organise: [
    { ...sending("pin"), label: "Pin", icon: Pin, key: "p" },
    { ...sending("unpin"), label: "Unpin", icon: PinOff, key: "p" },
    { action: "rename", label: "Rename…", icon: Pencil, key: "r", run: opening("rename") },
    ...(isHub
      ? [{ action: "assign", label: "Assign…", icon: UserCheck, key: "@", run: opening("assign") } as const]
      : []),
    { ...sending("mark_read"), label: "Mark as read", icon: MailOpen, key: "u" },
    { ...sending("mark_unread"), label: "Mark as unread", icon: Mail, key: "u" },
    { ...sending("mute"), label: "Mute", icon: BellOff, key: "q" },
    { ...sending("unmute"), label: "Unmute", icon: Bell, key: "q" },
    { action: "add_gate", label: "Add a gate…", icon: Fence, key: "Shift+g", run: opening("gate") },
    { action: "move", label: "Move to…", icon: ArrowRightLeft, key: "m", run: (card) => openMenuAtCard(card, true) },
    { ...shifting(-1), label: "Move up", icon: ArrowUp, key: "Shift+k" },
    { ...shifting(1), label: "Move down", icon: ArrowDown, key: "Shift+j" },
    { ...sending("archive"), label: "Archive", icon: Archive, key: "e" },
    { ...sending("restore"), label: "Restore", icon: ArchiveRestore, key: "e", fits: isArchived },
    { ...sending("restore"), label: "Place automatically", icon: Undo2, key: "a", fits: (card) => !isArchived(card) },
  ],
  Reshape: [
    { action: "fork", label: "Fork", icon: GitFork, key: "b", run: (card) => forkCard(card, { worktree: false }) },
    {
      action: "fork_in_worktree",
      label: "Fork in a new worktree",
      icon: GitBranchPlus,
      key: "Shift+b",
      run: (card) => forkCard(card, { worktree: true }),
    },
    {
      action: "checkpoint",
      label: "Go back to a turn…",
      icon: Rewind,
      key: "v",
      run: (card) => chooseCheckpoint(card),
    },
    {
      action: "undo_checkpoint",
      label: "Undo the checkpoint",
      icon: Redo2,
      key: "Shift+v",
      run: (card) => undoCheckpoint(card),
    },
    { action: "split", label: "Split…", icon: Split, key: "Shift+p", run: opening("split") },
    { action: "combine", label: "Combine with…", icon: Merge, key: "Shift+c", run: opening("combine") },
    ...LINK_CONTROLS,
    { action: "cleanup", label: "Clean up…", icon: BrushCleaning, key: "Shift+x", run: opening("cleanup") },
    { action: "forget", label: "Forget…", icon: Eraser, key: "Shift+z", run: opening("forget") },
  ],
};

/** Using one that is unavailable says why. */
export function offersOf(card: Card): Offer[] {
  return Object.entries({ Options: optionControls(card), ...SECTIONS }).flatMap(([section, controls]) =>
    controls.flatMap((control): Offer[] => {
      const why = card.unavailable.find(({ action }) => action === control.action);
      const isAllowed = control.action === "add_gate" ? !card.mounted && !isHub : card.actions.includes(control.action);
      if (!(why || isAllowed) || control.fits?.(card) === false) return [];
      const explain = () => toast({ text: `${why?.message}.`, hint: why?.hint });
      return [{ ...control, section, why, run: why ? explain : control.run }];
    }),
  );
}

export function offerOf(card: Card, ...actions: CardAction[]): Offer | undefined {
  const offers = offersOf(card);
  return actions.flatMap((action) => offers.filter((offer) => offer.action === action))[0];
}

/** What a person most likely wants to do to the card next. */
export function bestOffer(card: Card): Offer | undefined {
  if (card.mounted || card.asks.length > 0) return undefined;
  const usable = (action: CardAction) => (card.actions.includes(action) ? [action] : []);
  if (card.blocked) return offerOf(card, ...usable("attach"));
  return offerOf(card, "start", ...usable("interrupt"), "resume", "take_over", ...usable("stop"));
}

/** Does what the action's control does, asking first where that does. */
export function perform(card: Card, action: CardAction) {
  offerOf(card, action)?.run(card);
}

/** Archiving has a control of its own. */
export function destinationsOf(card: Card): Column[] {
  const targets = new Set<Column>([
    ...(card.asks.length > 0 && card.actions.includes("answer") ? ["in_progress" as const] : []),
    ...card.move_targets,
  ]);
  return BOARD_COLUMNS.filter((column) => column !== card.column && targets.has(column));
}

/** For a key press, which has no pointer to put the menu at. */
export function openMenuAtCard(card: Card, movesOnly: boolean) {
  const anchor = document.querySelector(
    route.get().card ? ".detail-bar .menu-button" : `[data-card-id="${CSS.escape(card.id)}"]`,
  );
  const { right = innerWidth / 2, bottom = innerHeight / 3 } = anchor?.getBoundingClientRect() ?? {};
  overlay.set({ kind: "menu", card, x: right, y: Math.min(bottom, innerHeight), side: "left", movesOnly });
}

/** For each section, each key with all that it may do, such as "Pin / Unpin". */
export function keysBySection(): Record<string, { label: string; keys: string[] }[]> {
  const rows = (controls: Control[]) =>
    [...new Set(controls.map(({ key }) => key))].map((key) => ({
      keys: [key],
      label: controls.flatMap((control) => (control.key === key ? control.label.replace("…", "") : [])).join(" / "),
    }));
  const sections = Object.fromEntries(Object.entries(SECTIONS).map(([name, controls]) => [name, rows(controls)]));
  sections.Answer?.push({ label: "Choose an option", keys: ["1…9"] });
  return sections;
}
