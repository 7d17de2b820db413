import type { Card, Schemas } from "../api/types";
import { isSharedTask } from "../team/hub";

export interface Forecast {
  /** The words on the button. */
  verb: string;
  note: string;
  /** Send now would get it there sooner. */
  canHurry: boolean;
  /** It must pass the queue to go out at all. */
  jumps?: boolean;
}

/** Its task is written down, and nothing has run yet. */
export function isUnstarted(card: Card): boolean {
  if (card.team) return (card.column === "backlog" && card.session_ids.length === 0) || isSharedTask(card);
  return [...card.actions, ...card.unavailable.map(({ action }) => action)].includes("edit_task");
}

/** What will become of a prompt that is sent now. The server decides, and the queue shows what it did. */
export function forecast(card: Card): Forecast {
  const queued = (note: string, canHurry = false) => ({ verb: "Queue", note, canHurry });
  if (card.blocked) return queued("Waits until the dialog is answered.");
  if (card.operation === "starting" || card.operation === "resuming")
    return queued("Waits until Claude Code is ready.");
  if (isUnstarted(card)) return queued("Follows the task, once it is started.");
  if (!card.live) {
    const verb = card.actions.includes("start") ? "Start and send" : "Resume and send";
    return { verb, note: "The session is not running.", canHurry: false };
  }
  if (card.actions.includes("interrupt")) {
    return queued(card.queue.paused ? "The queue is paused." : "Waits until this turn ends.", true);
  }
  if (card.queue.paused) return { verb: "Send", note: "Goes ahead of the paused queue.", canHurry: false, jumps: true };
  if (card.queue.prompts.length > 0) return queued("Follows the prompts above.", true);
  return { verb: "Send", note: "", canHurry: false };
}

/** Nothing if the card takes a prompt now. */
export function whyNotSend(card: Card): Schemas["Warning"] | undefined {
  if (card.actions.includes("send")) return undefined;
  const why = card.unavailable.find(({ action }) => action === "send");
  return why ?? { message: "It has no conversation", hint: "What you write stays here as a draft." };
}
