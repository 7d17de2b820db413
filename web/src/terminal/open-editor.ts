import type { Card } from "../api/types";
import { toast } from "../ui/toasts";

export function openEditor(card: Card) {
  toast({ text: card.worktree ?? card.project ?? card.title });
}
