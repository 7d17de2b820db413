import type { Card } from "../api/types";
import type { Route } from "../navigation/route";
import { personOf, projectOf } from "../team/hub";

export type Filters = Pick<Route, "project" | "machine" | "person" | "q">;

/** In place of a person. Nobody can have this name. */
export const NEEDS_ME = "you";

export const NO_FILTERS: Filters = { project: "", machine: "", person: "", q: "" };

export function isFiltered({ project, machine, person, q }: Filters): boolean {
  return Boolean(project || machine || person || q);
}

const folded = (text: string) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize();

/** Whether a text holds every word of `query`, in any letter case, and with or without accents. */
export function wordMatcher(query: string): (text: string) => boolean {
  const words = folded(query).split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = folded(text);
    return words.every((word) => lower.includes(word));
  };
}

/** Looks at the same fields as the server's `q`, so that the board and the archive agree. */
export function cardMatcher({ project, machine, person, q }: Filters): (card: Card) => boolean {
  const hasWords = wordMatcher(q);
  const text = (card: Card) =>
    [
      card.title,
      card.first_prompt,
      card.project,
      card.branch,
      card.machine,
      card.id,
      card.job_id,
      ...card.session_ids,
    ].join("\n");
  return (card) =>
    (!project || projectOf(card) === project) &&
    (!machine || card.machine === machine) &&
    (!person || (person === NEEDS_ME ? card.needs_you : personOf(card) === person)) &&
    (!q || hasWords(text(card)));
}
