import { archivedCards } from "../archive/pages";
import { baseName } from "../format/paths";
import { boardStatus, cards } from "../live/cards";
import { projectOf } from "../team/hub";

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
    known.flatMap((card) => {
      const project = projectOf(card);
      return project && !card.hidden ? [[project, (card.team ? baseName(project) : card.project_name) ?? project]] : [];
    }),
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
