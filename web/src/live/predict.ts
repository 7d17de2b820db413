// Guesses to show until the answer comes. Where only the server can know, the card stays as it is.

import type { Card, CardAction, Command, Edit, Operation, QueueEdit } from "../api/types";

const OPERATIONS: Record<Command["type"], Operation> = {
  start: "starting",
  resume: "resuming",
  take_over: "resuming",
  interrupt: "interrupting",
  stop: "stopping",
};

export function predict(card: Card, edit: Edit | Command, others: ReadonlyMap<string, Card>): Card {
  const offering = (next: CardAction) => card.actions.map((action) => (action === edit.type ? next : action));
  switch (edit.type) {
    case "pin":
      return { ...card, pinned: true, actions: offering("unpin") };
    case "unpin":
      return { ...card, pinned: false, actions: offering("pin") };
    case "mark_read":
      return { ...card, unread: false, needs_you: card.blocked, actions: offering("mark_unread") };
    case "mark_unread":
      return { ...card, unread: true, needs_you: true, actions: offering("mark_read") };
    case "mute":
      return { ...card, muted: true, actions: offering("unmute") };
    case "unmute":
      return { ...card, muted: false, actions: offering("mute") };
    case "rename":
      return edit.title ? { ...card, title: edit.title, renamed: true } : card;
    case "move":
      return card.blocked ? card : { ...card, column: edit.column, reason: null, moved_by_hand: true };
    case "archive":
      return card.blocked ? card : { ...card, column: "archive", reason: null, needs_you: false };
    case "reorder":
      return { ...card, order: orderAbove(others.get(edit.before ?? ""), others) };
    case "queue":
      return { ...card, queue: predictQueue(card.queue, edit.edit) };
    case "start":
    case "resume":
    case "take_over":
    case "interrupt":
    case "stop":
      return {
        ...card,
        operation: OPERATIONS[edit.type],
        actions: card.actions.filter((action) => action !== edit.type),
      };
    default:
      return card;
  }
}

/** Claude goes on after any answer, also after a denial. */
export function predictAnswered(card: Card, answered: string): Card {
  const asks = card.asks.filter(({ id }) => id !== answered);
  if (asks[0]) return { ...card, asks, reason: asks[0].kind, detail: asks[0].detail };
  return { ...card, asks, column: "in_progress", reason: null, detail: null, blocked: false, needs_you: false };
}

/** Halfway to the card above, which may itself be a guess. */
function orderAbove(below: Card | undefined, cards: ReadonlyMap<string, Card>): number {
  const orders = [...cards.values()].flatMap((card) => (card.column === "backlog" ? card.order : []));
  if (!below) return Math.max(...orders) + 1;
  return (Math.max(below.order - 1, ...orders.filter((order) => order < below.order)) + below.order) / 2;
}

function predictQueue(queue: Card["queue"], edit: QueueEdit): Card["queue"] {
  if (edit.op === "pause") return queue;
  if (edit.op === "resume") return { ...queue, paused: null };
  const prompt = queue.prompts.find(({ id }) => id === edit.prompt);
  if (!prompt) return queue;
  const rest = queue.prompts.filter((other) => other !== prompt);
  const changed = (fields: Partial<typeof prompt>) => ({
    ...queue,
    prompts: queue.prompts.map((other) => (other === prompt ? { ...prompt, ...fields } : other)),
  });
  switch (edit.op) {
    case "hold":
      return changed({ held: true });
    case "release":
      return changed({ held: false, text: edit.text ?? prompt.text });
    case "send_now":
      return changed({ held: false, now: true });
    case "remove":
      return { ...queue, prompts: rest };
    case "move": {
      const at = rest.findIndex(({ id }) => id === edit.before);
      rest.splice(at < 0 ? rest.length : at, 0, prompt);
      return { ...queue, prompts: rest };
    }
  }
}
