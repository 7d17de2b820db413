import type { Card, Schemas } from "../api/types";
import { toast } from "../ui/toasts";
import { showTerminal } from "./choice";
import { tellFailure } from "./open-shell";
import { requests } from "./requests";

/** Opens the card's folder, or a file in it. */
export function openEditor(card: Card, target: Schemas["EditorTarget"] = {}) {
  requests.openEditor(card.id, target).then(({ editor, terminal }) => {
    if (terminal) showTerminal(card.id, terminal);
    else toast({ text: `Opened in ${editor}` });
  }, tellFailure);
}
