import type { Card } from "../api/types";

/** A hub marks the page that it serves, so the page knows before its first request. */
export const isHub = globalThis.document?.documentElement.hasAttribute("data-hub") ?? false;

/** On a hub, one repository is one project, whatever its path on each machine. */
export const projectOf = (card: Card) => card.team?.repository ?? card.project;

/** Whom it waits for, when it waits. */
export const personOf = (card: Card) => card.team?.assignee ?? card.team?.owner ?? null;

export const isSharedTask = (card: Card) => Boolean(card.team) && card.machine === "hub";
