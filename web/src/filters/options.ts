import { archivedCards } from "../archive/pages";
import { boardStatus, cards } from "../live/cards";

export interface Option {
  value: string;
  label: string;
  /** Tells apart two options with one label. */
  note?: string;
}

/** The projects of the board, and of as much of the archive as was loaded. */
export function projectOptions(): Option[] {
  const known = [...cards.get().values(), ...archivedCards.get().cards];
  const projects = new Map(
    known.flatMap((card) => (card.project && !card.hidden ? [[card.project, card.project_name ?? card.project]] : [])),
  );
  const names = [...projects.values()];
  return [...projects]
    .map(([path, label]) => {
      return { value: path, label, note: names.indexOf(label) === names.lastIndexOf(label) ? undefined : path };
    })
    .sort((a, b) => a.label.localeCompare(b.label));
}

export function machineOptions(): Option[] {
  return (boardStatus.get()?.sources ?? []).map(({ name }) => ({ value: name, label: name }));
}
