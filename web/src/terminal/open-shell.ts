import { asFailure } from "../api/failure";
import type { Card } from "../api/types";
import { toast } from "../ui/toasts";
import { showTerminal } from "./choice";
import { requests } from "./requests";

export function tellFailure(error: unknown) {
  const { message, hint } = asFailure(error);
  toast({ text: message, hint, failed: true });
}

export function openShell(card: Card) {
  requests.openShell(card.id).then(({ id }) => showTerminal(card.id, id), tellFailure);
}
