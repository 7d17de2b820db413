import { savedStore } from "../state/saved";
import type { Store } from "../state/store";

export interface Words {
  text: string;
  /** Ids of images that the server holds. */
  images: string[];
}

const NO_WORDS: Words = { text: "", images: [] };

export const isBlank = ({ text, images }: Words) => text.trim() === "" && images.length === 0;

export const replyDraft = (card: string) => savedStore(`reply:${card}`, NO_WORDS);

export function takeDraft(draft: Store<Words>): Words {
  const words = draft.get();
  draft.set(NO_WORDS);
  return words;
}

/** For a card that has become a part of another. */
export function handDraftOn(from: string, to: string) {
  putBack(replyDraft(to), takeDraft(replyDraft(from)));
}

/** What was typed meanwhile stays, after it. */
export function putBack(draft: Store<Words>, { text, images }: Words) {
  const since = draft.get();
  draft.set({
    text: [text, since.text].filter(Boolean).join("\n\n"),
    images: [...new Set([...images, ...since.images])],
  });
}
