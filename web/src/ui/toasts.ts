import { createStore } from "../state/store";

export interface Toast {
  id: number;
  text: string;
  hint?: string | null;
  failed?: boolean;
  undo?: () => void;
  /** It takes the place of an earlier message on the same topic, which is no longer true. */
  topic?: string;
}

const MOST_SHOWN = 3;

export const toasts = createStore<Toast[]>([]);
let lastId = 0;

export function toast(content: Omit<Toast, "id">) {
  const others = toasts.get().filter(({ topic }) => !topic || topic !== content.topic);
  toasts.set([...others, { ...content, id: ++lastId }].slice(-MOST_SHOWN));
}

export function dismiss(id: number) {
  toasts.set(toasts.get().filter((other) => other.id !== id));
}

export function undo(shown = toasts.get().findLast((other) => other.undo)) {
  if (!shown) return;
  dismiss(shown.id);
  shown.undo?.();
}
