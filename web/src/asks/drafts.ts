// What a person has typed or ticked for an ask. It is kept until the server has taken the answer.

import type { Answer, AskQuestion } from "../api/types";
import { savedStore } from "../state/saved";
import { createStore, useStore } from "../state/store";

export interface Draft {
  /** The field for a denial's message is open. */
  denying: boolean;
  message: string;
  /** By the question's index. */
  chosen: Record<number, string[]>;
  typed: Record<number, string>;
}

const BLANK: Draft = { denying: false, message: "", chosen: {}, typed: {} };
/** An ask can end while no page is open, so the oldest drafts make room. */
const MOST_KEPT = 50;

const drafts = savedStore<Record<string, Draft>>("asks", {});

/** The ask whose field or first option should take the focus as soon as it is drawn. */
export const focusWanted = createStore("");

export const draftOf = (ask: string) => drafts.get()[ask] ?? BLANK;
export const useDraft = (ask: string) => useStore(drafts, (all) => all[ask] ?? BLANK);

const without = (ask: string) => Object.entries(drafts.get()).filter(([id]) => id !== ask);

export function changeDraft(ask: string, change: Partial<Draft>) {
  drafts.set({ ...Object.fromEntries(without(ask).slice(-MOST_KEPT)), [ask]: { ...draftOf(ask), ...change } });
}

export function dropDraft(ask: string) {
  drafts.set(Object.fromEntries(without(ask)));
}

export function wordsIn({ message, typed }: Draft): string {
  return [...Object.values(typed), message].filter((text) => text.trim()).join("\n\n");
}

/** For each question, its ticked labels in their own order, and then the typed text. */
export function answersIn({ chosen, typed }: Draft, questions: AskQuestion[]): string[][] {
  return questions.map(({ options, multiple }, index) => {
    const labels = options.map(({ label }) => label).filter((label) => chosen[index]?.includes(label));
    const text = typed[index]?.trim();
    return text && (multiple || labels.length === 0) ? [...labels, text] : labels;
  });
}

export function denialIn({ denying, message }: Draft): Answer {
  return { type: "deny", message: (denying && message.trim()) || null };
}
