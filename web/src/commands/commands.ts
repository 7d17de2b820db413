// What can be done apart from editing a card. Keys, the palette and the help all read this one table.

import {
  Archive,
  BellRing,
  BrushCleaning,
  ChartColumn,
  Columns3,
  FileDiff,
  GitPullRequest,
  History,
  Inbox,
  Keyboard,
  type LucideIcon,
  Maximize2,
  MessageSquare,
  MessagesSquare,
  Plus,
  ScrollText,
  Settings,
  SquareTerminal,
  TextSearch,
  X,
} from "lucide-react";
import { overlay } from "../app/overlay";
import { currentCard, moveSelection, selectedId, selectNextNeedingYou } from "../board/selection";
import { openMenuAtCard } from "../card/actions";
import { FILTER_FIELD_ID } from "../filters/FilterBar";
import { isFiltered, NO_FILTERS } from "../filters/match";
import { closeCard, navigate, openCard, route } from "../navigation/navigate";
import { type Page, TAB_NAMES, type Tab } from "../navigation/route";
import { matchIds, stepThroughMatches } from "../search/open";
import { isPhone } from "../state/environment";
import { newTask } from "../task/NewTaskButton";
import { isHub } from "../team/hub";
import { mayChange, team } from "../team/requests";
import { undo } from "../ui/toasts";

export interface Command {
  label: string;
  group: "Move around" | "Card" | "Anywhere";
  keys: string[];
  /** Commands with an icon are in the palette too. */
  icon?: LucideIcon;
  /** Runs again while its key is held. */
  repeats?: boolean;
  when?(): boolean;
  run(): void;
}

const hasCard = () => currentCard() !== undefined;
const isOpen = () => route.get().card !== "";
const cardId = () => currentCard()?.id ?? "";

function back() {
  if (route.get().agent) navigate({ agent: "" });
  else if (isOpen()) closeCard();
  else {
    selectedId.set("");
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  }
}

function showMenu() {
  const card = currentCard();
  if (card) openMenuAtCard(card, false);
}

function showing(tab: Tab, key: string, icon: LucideIcon): Command {
  return {
    group: "Card",
    label: `Show the ${TAB_NAMES[tab].toLowerCase()}`,
    keys: [key],
    icon,
    when: isOpen,
    run: () => navigate({ tab }, "replace"),
  };
}

function going(page: Page, keys: string, icon: LucideIcon): Command {
  return {
    group: "Move around",
    label: `Go to the ${page === "audit" ? "audit trail" : page}`,
    keys: [keys],
    icon,
    run: () => navigate({ page, card: "" }),
  };
}

const moving = { group: "Move around", repeats: true } as const;
const amongMatches = { group: "Card", when: () => matchIds.get().length > 1 } as const;

export const COMMANDS: Command[] = [
  { ...moving, label: "Next card", keys: ["j", "ArrowDown"], run: () => moveSelection("down") },
  { ...moving, label: "Previous card", keys: ["k", "ArrowUp"], run: () => moveSelection("up") },
  { ...moving, label: "Column to the left", keys: ["h", "ArrowLeft"], run: () => moveSelection("left") },
  { ...moving, label: "Column to the right", keys: ["l", "ArrowRight"], run: () => moveSelection("right") },
  {
    group: "Move around",
    label: "Next card that needs you",
    keys: ["w"],
    icon: BellRing,
    run: () => selectNextNeedingYou("select"),
  },
  going("board", "g b", Columns3),
  going("inbox", "g i", Inbox),
  going("archive", "g a", Archive),
  { ...going("search", "g f", TextSearch), label: "Go to the search page" },
  { ...going("usage", "g c", ChartColumn), label: "Go to usage and costs" },
  going("audit", "g u", ScrollText),
  going("settings", "g s", Settings),
  { group: "Card", label: "Open", keys: ["Enter"], when: hasCard, run: () => openCard(cardId()) },
  { group: "Card", label: "Close", keys: ["Escape"], run: back },
  {
    group: "Card",
    label: "Toggle the focus layout",
    keys: ["f"],
    icon: Maximize2,
    when: () => hasCard() && !isPhone.get(),
    run: () => navigate({ card: cardId(), focus: !route.get().focus }),
  },
  showing("conversation", "1", MessagesSquare),
  showing("terminal", "2", SquareTerminal),
  showing("changes", "3", FileDiff),
  showing("pull-request", "4", GitPullRequest),
  showing("timeline", "5", History),
  ...(isHub ? [showing("comments", "6", MessageSquare)] : []),
  { ...amongMatches, label: "Next match of a search", keys: [">"], run: () => stepThroughMatches(1) },
  { ...amongMatches, label: "Previous match", keys: ["<"], run: () => stepThroughMatches(-1) },
  { group: "Card", label: "All actions", keys: ["."], when: hasCard, run: showMenu },
  { group: "Anywhere", label: "New task", keys: ["n"], icon: Plus, when: () => mayChange(team.get()), run: newTask },
  {
    group: "Anywhere",
    label: "Search sessions and commands",
    keys: ["Mod+k"],
    run: () => overlay.set({ kind: "palette" }),
  },
  {
    group: "Anywhere",
    label: "Filter by text",
    keys: ["/"],
    run: () => document.getElementById(FILTER_FIELD_ID)?.focus(),
  },
  {
    group: "Anywhere",
    label: "Clear filters",
    keys: ["x"],
    icon: X,
    when: () => isFiltered(route.get()),
    run: () => navigate(NO_FILTERS),
  },
  {
    group: "Anywhere",
    label: "Clean up finished cards…",
    keys: ["g x"],
    icon: BrushCleaning,
    when: () => !isHub,
    run: () => overlay.set({ kind: "cleanup" }),
  },
  { group: "Anywhere", label: "Undo", keys: ["z"], run: () => undo() },
  {
    group: "Anywhere",
    label: "Keyboard shortcuts",
    keys: ["?"],
    icon: Keyboard,
    run: () => overlay.set({ kind: "help" }),
  },
];

export function availableCommands(): Command[] {
  return COMMANDS.filter((command) => command.when?.() ?? true);
}
