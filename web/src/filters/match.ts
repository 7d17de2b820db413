import type { Card } from "../api/types";
import type { Route } from "../navigation/route";

export type Filters = Pick<Route, "project" | "machine" | "q">;

export const NO_FILTERS: Filters = { project: "", machine: "", q: "" };

export function isFiltered({ project, machine, q }: Filters): boolean {
  return Boolean(project || machine || q);
}

/** Whether a text holds every word of `query`, in any letter case. */
export function wordMatcher(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/** Looks at the same fields as the server's `q`, so that the board and the archive agree. */
export function cardMatcher({ project, machine, q }: Filters): (card: Card) => boolean {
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
    (!project || card.project === project) && (!machine || card.machine === machine) && (!q || hasWords(text(card)));
}
