import type { ReactNode } from "react";
import type { Card, CardAction, PullRequest } from "../api/types";
import { createStore } from "../state/store";

export interface Question {
  title: string;
  text: string;
  /** The words on the button that agrees. */
  verb: string;
  run(): void;
}

export type Overlay =
  | { kind: "palette" }
  | { kind: "help" }
  | { kind: "rename" | "split" | "combine" | "gate" | "issue" | "forget" | "assign" | "start-on"; card: Card }
  /** Without `pr`, the action's dialog finds out which is meant. */
  | { kind: "pull-request"; action: CardAction; card: Card; pr?: PullRequest }
  /** Without a card, it is a new task. */
  | { kind: "task"; card?: Card }
  /** Without a card, it is for all finished cards. */
  | { kind: "cleanup"; card?: Card }
  | ({ kind: "confirm" } & Question)
  /** A `Modal` that belongs to one part of the page. */
  | { kind: "dialog"; element: ReactNode }
  | { kind: "menu"; card: Card; x: number; y: number; side: "left" | "right"; movesOnly: boolean };

/** The one dialog or menu that is open. It lives above the cards, so it outlasts a card that moves meanwhile. */
export const overlay = createStore<Overlay | null>(null);

export function closeOverlay() {
  overlay.set(null);
}
