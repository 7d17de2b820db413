import type { Card } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { Modal } from "../ui/Modal";

/** Without a card, it is for all finished cards. */
export function CleanupDialog({ card }: { card?: Card }) {
  return (
    <Modal title="Clean up" onClose={closeOverlay}>
      <p className="modal-form">{card?.worktree}</p>
    </Modal>
  );
}
