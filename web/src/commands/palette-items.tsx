import { Folder, Server } from "lucide-react";
import type { ReactNode } from "react";
import type { Card } from "../api/types";
import { verbOfMove } from "../asks/controls";
import { arrange, BY_URGENCY } from "../board/order";
import { select } from "../board/selection";
import { destinationsOf, offersOf } from "../card/actions";
import { moveCard } from "../card/drive";
import { ColumnIcon, StatusIcon } from "../card/StatusIcon";
import { COLUMNS, lookOf } from "../card/vocabulary";
import { cardMatcher, NO_FILTERS, wordMatcher } from "../filters/match";
import { machineOptions, projectOptions } from "../filters/options";
import { cards } from "../live/cards";
import { navigate, openCard } from "../navigation/navigate";
import { SECTIONS, showSection } from "../settings/sections";
import { availableCommands } from "./commands";

export interface Item {
  id: string;
  icon?: ReactNode;
  label: string;
  /** Drawn in place of the icon, the label and the note. */
  view?: ReactNode;
  note?: string;
  /** It is found by these too. */
  words?: string;
  binding?: string;
  unavailable?: boolean;
  /** It answers an ask. */
  answers?: boolean;
  run(): void;
}

export function cardItem(card: Card): Item {
  return {
    id: card.id,
    icon: <StatusIcon card={card} />,
    label: card.title,
    note: [card.project_name, lookOf(card).label].filter(Boolean).join(" · "),
    run() {
      select(card.id);
      openCard(card.id);
    },
  };
}

/** The board's cards that hold the words, most urgent first, and those that hold them in the title before all. */
export function findCards(q: string): Card[] {
  const columns = arrange([...cards.get().values()].filter(cardMatcher({ ...NO_FILTERS, q })));
  const inTitle = wordMatcher(q);
  return BY_URGENCY.flatMap((name) => columns[name]).sort(
    (a, b) => Number(inTitle(b.title)) - Number(inTitle(a.title)),
  );
}

export function editItems(card: Card): Item[] {
  const controls = offersOf(card)
    .filter(({ action }) => action !== "move")
    .map(({ action, label, icon: Icon, key, why, run }) => ({
      id: `control:${label}`,
      note: why?.message,
      unavailable: why && true,
      answers: action === "answer",
      icon: <Icon />,
      label,
      binding: why ? undefined : key,
      run: () => run(card),
    }));
  const moves = destinationsOf(card).map((column) => ({
    id: `move:${column}`,
    icon: <ColumnIcon column={column} />,
    label: `Move to ${COLUMNS[column].label}`,
    note: column === "in_progress" && card.asks[0] ? `to ${verbOfMove(card.asks[0])}` : undefined,
    answers: column === "in_progress" && card.asks.length > 0,
    run: () => moveCard(card, column),
  }));
  return [...controls, ...moves];
}

export function commandItems(): Item[] {
  return availableCommands().flatMap(({ label, icon: Icon, keys, run }) =>
    Icon ? { id: label, icon: <Icon />, label, binding: keys[0], run } : [],
  );
}

export function settingItems(): Item[] {
  return SECTIONS.map(({ title, icon: Icon, words }) => ({
    id: `settings:${title}`,
    icon: <Icon />,
    label: `Settings: ${title}`,
    words,
    run: () => showSection(title),
  }));
}

export function filterItems(): Item[] {
  const machines = machineOptions();
  const choices = [
    { name: "project", icon: <Folder />, options: projectOptions() },
    { name: "machine", icon: <Server />, options: machines.length > 1 ? machines : [] },
  ];
  return choices.flatMap(({ name, icon, options }) =>
    options.map(({ value, label, note }) => ({
      id: `${name}:${value}`,
      icon,
      label: `Filter by ${name}: ${label}`,
      note,
      run: () => navigate({ [name]: value }),
    })),
  );
}
