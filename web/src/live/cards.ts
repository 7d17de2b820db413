import { api } from "../api/client";
import type { Ask, BoardStatus, Card, Command, Edit, LiveMessage } from "../api/types";
import { createStore, useStore } from "../state/store";
import {
  type Cards,
  isAsked,
  type PendingEdit,
  withAnswered,
  withCards,
  withChange,
  withPending,
  withSnapshot,
} from "./ledger";

export type BoardMessage = Exclude<LiveMessage, { type: "notice" | "part" }>;

let confirmed: Cards = new Map();

/** The cards to draw: the server's, with unanswered edits on top. An unchanged card stays the same object. */
export const cards = createStore<Cards>(confirmed);
export const pendingEdits = createStore<readonly PendingEdit[]>([]);
/** Null until the first snapshot. */
export const boardStatus = createStore<BoardStatus | null>(null);
/** Grows whenever the archive, which is not sent live, may have changed. */
export const archiveVersion = createStore(0);

/** The ids of the cards that last ceased to exist, archived ones too. */
export const removedCards = createStore<string[]>([]);

/** Asks that this page has answered, until the live socket says that they are gone. */
let answered: Ask[] = [];

function publish() {
  answered = answered.filter((ask) => isAsked(confirmed, ask));
  cards.set(withAnswered(withPending(confirmed, pendingEdits.get()), answered));
}

export function receive(messages: BoardMessage[]) {
  const archivedBefore = boardStatus.get()?.archived;
  let archiveChanged = false;
  for (const message of messages) {
    if (message.type === "change") {
      confirmed = withChange(confirmed, message.cards, message.removed);
      if (message.removed.length > 0) removedCards.set(message.removed);
      archiveChanged ||= message.cards.some((card) => card.column === "archive");
      continue;
    }
    if (message.type === "snapshot") confirmed = withSnapshot(confirmed, message.cards);
    archiveChanged ||= message.type === "snapshot" || message.status.archived !== archivedBefore;
    boardStatus.set(message.status);
  }
  publish();
  if (archiveChanged) archiveVersion.set(archiveVersion.get() + 1);
}

/** For a dialog, which follows the card that it was opened for and outlasts it. */
export function useCard(opened: Card): Card {
  return useStore(cards, (all) => all.get(opened.id)) ?? opened;
}

/** Keeps a card that came from a request, so that it is followed live from now on. */
export function remember(card: Card) {
  confirmed = withCards(confirmed, [card]);
  publish();
}

let lastEdit: Promise<unknown> = Promise.resolve();

/** Shows the edit at once, and takes it back if it is refused. Edits reach the server in the order made. */
export function submitEdit(card: Card, edit: Edit): Promise<Card> {
  const request = lastEdit.then(() => api.edit(card.id, edit));
  lastEdit = request.catch(() => {});
  return showMeanwhile(card, edit, request);
}

/** A command can take seconds, so later edits do not wait for it. */
export function submitCommand(card: Card, command: Command): Promise<Card> {
  return showMeanwhile(
    card,
    command,
    lastEdit.then(() => api.command(card.id, command)),
  );
}

async function showMeanwhile(card: Card, edit: Edit | Command, request: Promise<Card>): Promise<Card> {
  const pending = { cardId: card.id, edit };
  if (!confirmed.has(card.id)) confirmed = withCards(confirmed, [card]);
  pendingEdits.set([...pendingEdits.get(), pending]);
  publish();
  try {
    const answer = await request;
    confirmed = withCards(confirmed, [answer]);
    return answer;
  } finally {
    pendingEdits.set(pendingEdits.get().filter((other) => other !== pending));
    publish();
  }
}

/** Takes the ask off the page at once, and puts it back if the request fails. */
export async function showAnswered(ask: Ask, request: Promise<unknown>) {
  answered = [...answered, ask];
  publish();
  try {
    await request;
  } catch (error) {
    answered = answered.filter((other) => other !== ask);
    publish();
    throw error;
  }
}
