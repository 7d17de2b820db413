import { createStore } from "../state/store";

export interface Toast {
  id: number;
  text: string;
  hint?: string | null;
  failed?: boolean;
  undo?: () => void;
}

const MOST_SHOWN = 3;

export const toasts = createStore<Toast[]>([]);
let lastId = 0;

export function toast(content: Omit<Toast, "id">) {
  toasts.set([...toasts.get(), { ...content, id: ++lastId }].slice(-MOST_SHOWN));
}

export function dismiss(id: number) {
  toasts.set(toasts.get().filter((other) => other.id !== id));
}

export function undo(shown = toasts.get().findLast((other) => other.undo)) {
  if (!shown) return;
  dismiss(shown.id);
  shown.undo?.();
}
