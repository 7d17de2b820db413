import { api } from "../api/client";
import { asFailure } from "../api/failure";
import type { Answer, Ask } from "../api/types";
import { passSelectionOn } from "../board/selection";
import { named } from "../card/edit";
import { cards, showAnswered } from "../live/cards";
import { isAsked } from "../live/ledger";
import { connection } from "../live/socket";
import { route } from "../navigation/navigate";
import { putBack, replyDraft } from "../prompts/draft";
import { toast } from "../ui/toasts";
import { draftOf, dropDraft, wordsIn } from "./drafts";
import { unsettleAll } from "./sight";

export const ALLOW: Answer = { type: "allow" };
export const DENY: Answer = { type: "deny" };

/** The asks that this page has sent an answer for, and has not yet heard about. */
const sending = new Set<string>();

export const isOpen = (ask: Ask) => isAsked(cards.get(), ask);

function cardName(ask: Ask): string {
  const card = cards.get().get(ask.card_id);
  return card ? named(card) : "the card";
}

function outcome(ask: Ask, answer: Answer): string {
  if (answer.type === "reply") return "Answered";
  if (ask.kind === "plan") return answer.type === "deny" ? "Sent back the plan of" : "Approved the plan of";
  if (answer.type === "deny") return ask.kind === "question" ? "Declined to answer" : "Denied the request of";
  return answer.always ? "Allowed, from now on, the request of" : "Allowed the request of";
}

/** Gives words that say where the typed text went, if there was any. */
function rescueWords(ask: Ask): string | undefined {
  const text = wordsIn(draftOf(ask.id));
  dropDraft(ask.id);
  if (!text) return undefined;
  putBack(replyDraft(ask.card_id), { text, images: [] });
  return "What you typed is kept in the card's reply box.";
}

export function tellNotReady() {
  const hint =
    connection.get() === "live"
      ? "What is asked had only just appeared or moved."
      : "Answering needs a connection to andon.";
  toast({ text: "That press sent nothing.", hint, topic: "unsent" });
}

/** Shows the ask as answered at once, and brings it back if the answer is not taken. */
export async function answer(ask: Ask, given: Answer) {
  if (sending.has(ask.id)) return;
  if (connection.get() !== "live") return tellNotReady();
  if (route.get().page === "inbox" && cards.get().get(ask.card_id)?.asks.length === 1) passSelectionOn(ask.card_id);
  sending.add(ask.id);
  unsettleAll();
  try {
    await showAnswered(ask, api.answer(ask.id, given));
    dropDraft(ask.id);
    toast({ text: `${outcome(ask, given)} ${cardName(ask)}`, topic: "answer" });
  } catch (error) {
    const { message, hint, status } = asFailure(error);
    const kept = status === 409 && !isOpen(ask) ? rescueWords(ask) : undefined;
    const lead = status === 0 ? "may not have arrived" : "was not taken";
    // The hint for an ask that is gone is meant for the command line.
    const why = `${message.replace(/\.$/, "")}. ${(status === 409 ? kept : hint) ?? ""}`;
    toast({ text: `Your answer to ${cardName(ask)} ${lead}.`, hint: why, failed: true });
  } finally {
    sending.delete(ask.id);
  }
}

/** The asks as of the last change. One that is missing after a restart may only be reconnecting. */
let known: Ask[] = [];
connection.subscribe(() => {
  known = [];
});

cards.subscribe(() => {
  // Only the tab in use acts, since all tabs share the drafts.
  const gone = known.filter((ask) => !isOpen(ask) && !sending.has(ask.id) && document.hasFocus());
  known = [...cards.get().values()].flatMap((card) => card.asks);
  for (const ask of gone) {
    const hint = rescueWords(ask);
    if (hint) toast({ text: `${cardName(ask)} no longer waits for that answer.`, hint });
  }
});
