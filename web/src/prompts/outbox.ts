// A prompt leaves the reply box at once, and is kept here until the server has said that it has it.

import { api, newUuid } from "../api/client";
import { asFailure } from "../api/failure";
import { remember } from "../live/cards";
import { navigate } from "../navigation/navigate";
import { savedStore } from "../state/saved";
import { createStore } from "../state/store";
import { toast } from "../ui/toasts";
import { putBack, replyDraft, takeDraft, type Words } from "./draft";

/** `key` makes it harmless to send again one that did arrive. */
export type Outgoing = Words & { key: string; now: boolean };

const NONE: { prompts: Outgoing[] } = { prompts: [] };

export const outbox = (card: string) => savedStore(`outbox:${card}`, NONE);

/** The keys whose answer this page still waits for. The rest of an outbox is in doubt. */
export const awaited = createStore<string[]>([]);

export function sendDraft(card: string, now: boolean): Promise<void> {
  const prompt = { ...replyDraft(card).get(), key: newUuid(), now };
  outbox(card).set({ prompts: [...outbox(card).get().prompts, prompt] });
  takeDraft(replyDraft(card));
  // The answer comes at the end, and a search may have opened the conversation far from it.
  navigate({ at: "" });
  return deliver(card, prompt);
}

export async function deliver(card: string, prompt: Outgoing) {
  const { key, ...body } = prompt;
  awaited.set([...awaited.get(), key]);
  try {
    remember((await api.send(card, body, key)).card);
    forget(card, prompt);
  } catch (error) {
    const { message, hint, status } = asFailure(error);
    if (status === 0) return;
    takeBack(card, prompt);
    toast({ text: `The prompt was not sent: ${message}`, hint, failed: true });
  } finally {
    awaited.set(awaited.get().filter((other) => other !== key));
  }
}

export function takeBack(card: string, prompt: Outgoing) {
  putBack(replyDraft(card), prompt);
  forget(card, prompt);
}

function forget(card: string, { key }: Outgoing) {
  outbox(card).set({
    prompts: outbox(card)
      .get()
      .prompts.filter((other) => other.key !== key),
  });
}
