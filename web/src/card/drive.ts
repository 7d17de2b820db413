// Starting and stopping a card's session.

import { asFailure, type Failure } from "../api/failure";
import type { Card, Column, Command } from "../api/types";
import { overlay } from "../app/overlay";
import { approveByMove } from "../asks/controls";
import { cards, submitCommand } from "../live/cards";
import { route } from "../navigation/navigate";
import { isUnstarted } from "../prompts/forecast";
import { isSharedTask } from "../team/hub";
import { toast } from "../ui/toasts";
import { editCard, named } from "./edit";

const NOT_DONE = {
  start: "did not start",
  resume: "was not resumed",
  take_over: "was not taken over",
  interrupt: "was not interrupted",
  stop: "was not stopped",
};

function tellFailure(card: Card, type: Command["type"], { message, hint }: Pick<Failure, "message" | "hint">) {
  toast({ text: `${named(card)} ${NOT_DONE[type]}: ${message}`, hint, failed: true, topic: card.id });
}

export async function commandCard(card: Card, type: Command["type"]) {
  try {
    await submitCommand(card, { type });
    if (type !== "interrupt" && type !== "stop") followLaunch(card.id, type);
  } catch (error) {
    tellFailure(card, type, asFailure(error));
  }
}

/** A stranger wrote an issue's prompt, so it starts only from a view that shows it. */
export function startCard(card: Card) {
  const isShown = route.get().card === card.id && route.get().tab === "conversation";
  if (isSharedTask(card)) overlay.set({ kind: "start-on", card });
  else if (card.issue && isUnstarted(card) && !isShown) overlay.set({ kind: "issue", card });
  else void commandCard(card, "start");
}

/** A launch goes on after its answer, and the card that shows its failure may be out of sight by then. */
function followLaunch(id: string, type: Command["type"]) {
  const stop = cards.subscribe(look);
  function look() {
    const card = cards.get().get(id);
    if (card?.operation) return;
    stop();
    if (card?.launch_error) tellFailure(card, type, card.launch_error);
  }
  look();
}

export function confirmStop(card: Card) {
  const cut =
    card.actions.includes("interrupt") || card.column === "in_progress"
      ? "The turn that is running is cut short. "
      : "";
  overlay.set({
    kind: "confirm",
    title: `Stop ${named(card)}?`,
    text: `${cut}Claude Code ends. The conversation and the files stay, and you can resume it.`,
    verb: "Stop",
    run: () => void commandCard(card, "stop"),
  });
}

export function confirmTakeOver(card: Card) {
  overlay.set({
    kind: "confirm",
    title: `Take over ${named(card)}?`,
    text: "Claude Code ends in its own terminal, and the conversation is resumed in tmux, where the board can reach it. Text that is typed there and not sent is lost, and its background commands end.",
    verb: "Take over",
    run: () => void commandCard(card, "take_over"),
  });
}

/** Going to In Progress is an approval, a start or a resume, and not a move that could be undone. */
export function moveCard(card: Card, column: Column) {
  const launch = (["start", "resume"] as const).find((action) => card.actions.includes(action));
  if (column === "in_progress" && card.asks[0]) approveByMove(card.asks[0]);
  else if (column === "in_progress" && launch === "start") startCard(card);
  else if (column === "in_progress" && launch) void commandCard(card, launch);
  else void editCard(card, column === "archive" ? { type: "archive" } : { type: "move", column });
}
