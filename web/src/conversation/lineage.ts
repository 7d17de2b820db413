// Forks and checkpoints, as menus, keys and the conversation ask for them.

import { createElement } from "react";
import { client, once } from "../api/client";
import { asFailure } from "../api/failure";
import type { Card } from "../api/types";
import { overlay } from "../app/overlay";
import { remember } from "../live/cards";
import { lazy } from "../ui/lazy";
import { toast } from "../ui/toasts";
import type { Cut } from "./CutDialog";

const CutDialog = lazy(async () => (await import("./CutDialog")).CutDialog);

export function chooseTurn(cut: Cut) {
  overlay.set({ kind: "dialog", element: createElement(CutDialog, cut) });
}

export function forkCard(card: Card, { worktree }: { worktree: boolean }) {
  chooseTurn({ card, purpose: "fork", worktree });
}

export function chooseCheckpoint(card: Card) {
  chooseTurn({ card, purpose: "checkpoint" });
}

export function undoCheckpoint(card: Card) {
  overlay.set({
    kind: "confirm",
    title: "Undo the checkpoint?",
    text: "The later turns come back, and anything said since the checkpoint is set aside. No file changes.",
    verb: "Undo the checkpoint",
    run: () => void sendUndo(card),
  });
}

export async function sendUndo(card: Card) {
  const path = { card: card.id };
  try {
    remember(await once((header) => client.POST("/api/cards/{card}/checkpoints/undo", { params: { path, header } })));
    toast({ text: "The checkpoint was undone" });
  } catch (error) {
    const { message, hint } = asFailure(error);
    toast({ text: message, hint, failed: true });
  }
}
