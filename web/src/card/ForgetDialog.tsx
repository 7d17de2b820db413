import { useState } from "react";
import { client, once, patiently } from "../api/client";
import { asFailure, type Failure } from "../api/failure";
import type { Card } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { passSelectionOn } from "../board/selection";
import { closeCard, route } from "../navigation/navigate";
import { dropSaved } from "../state/saved";
import { Hint } from "../ui/Hint";
import { Modal } from "../ui/Modal";
import { toast } from "../ui/toasts";
import { named } from "./edit";

export function ForgetDialog({ card }: { card: Card }) {
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);

  async function forget() {
    setBusy(true);
    // An open card would ask for itself again as soon as it is gone.
    if (route.get().card === card.id) closeCard();
    passSelectionOn(card.id);
    try {
      const path = { card: card.id };
      await once((header) => client.POST("/api/cards/{card}/forget", { params: { path, header }, ...patiently }));
      dropSaved(card.id);
      closeOverlay();
      toast({ text: "The card is forgotten." });
    } catch (error) {
      setFailure(asFailure(error));
      setBusy(false);
    }
  }

  return (
    <Modal title={`Forget ${named(card)}?`} onClose={closeOverlay}>
      <div className="modal-form">
        <p className="modal-text">
          <strong>Gone for good:</strong> the card with its timeline, queue and images, andon’s copy of the
          conversation, its search entries, and its text in the audit trail.{" "}
          {card.kept ? (
            <strong>That copy is the only one: Claude Code’s own transcript is gone.</strong>
          ) : (
            "It does not come back, even if you resume the session."
          )}
        </p>
        <p className="modal-text">
          <strong>Left as it is:</strong> {card.kept ? "any fork." : "Claude Code’s own transcript, and any fork."}
          {card.worktree && (
            <>
              {" "}
              So is the worktree <code>{card.worktree}</code>. To remove that too, clean up first.
            </>
          )}
        </p>
        {failure && (
          <p className="modal-text" role="alert">
            <span data-tone="wrong">{failure.message}.</span> <Hint text={failure.hint} />
          </p>
        )}
        <div className="modal-actions">
          <span className="quiet">This cannot be undone.</span>
          <button type="button" className="button" onClick={closeOverlay} data-autofocus>
            Cancel
          </button>
          <button type="button" className="button primary" onClick={forget} disabled={isBusy}>
            {isBusy ? "Forgetting…" : "Forget"}
          </button>
        </div>
      </div>
    </Modal>
  );
}
