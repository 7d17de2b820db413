import { type SyntheticEvent, useState } from "react";
import type { Card } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { Modal } from "../ui/Modal";
import { editCard } from "./edit";

const LONGEST_TITLE = 300;

export function RenameDialog({ card }: { card: Card }) {
  const [draft, setDraft] = useState(card.title);

  function save(event: SyntheticEvent) {
    event.preventDefault();
    closeOverlay();
    const title = draft.trim();
    if (title !== card.title) void editCard(card, { type: "rename", title });
  }

  return (
    <Modal title="Rename card" onClose={closeOverlay}>
      <form className="modal-form" onSubmit={save}>
        <input
          className="text-field"
          aria-label="Title"
          dir="auto"
          maxLength={LONGEST_TITLE}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
        <div className="modal-actions">
          <span className="quiet">Leave it empty for the automatic title.</span>
          <button type="button" className="button" onClick={closeOverlay}>
            Cancel
          </button>
          <button type="submit" className="button primary">
            Rename
          </button>
        </div>
      </form>
    </Modal>
  );
}
