import { type SyntheticEvent, useState } from "react";
import type { Card } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { Modal } from "../ui/Modal";
import { editCard } from "./edit";

export function SplitDialog({ card }: { card: Card }) {
  const sessions = card.session_ids;
  const [session, setSession] = useState(sessions.at(-1) ?? "");
  const place = (index: number) =>
    index === 0 ? "First session" : index === sessions.length - 1 ? "Latest session" : `Session ${index + 1}`;

  function split(event: SyntheticEvent) {
    event.preventDefault();
    closeOverlay();
    void editCard(card, { type: "split", session });
  }

  return (
    <Modal title="Split card" onClose={closeOverlay}>
      <form className="modal-form" onSubmit={split}>
        <fieldset className="choices">
          <legend className="modal-text">Which session is other work? It gets a card of its own.</legend>
          {sessions.map((id, index) => (
            <label key={id}>
              <input
                type="radio"
                name="session"
                checked={id === session}
                data-autofocus={id === session || undefined}
                onChange={() => setSession(id)}
              />
              {place(index)}
              <code className="quiet truncate">{id}</code>
            </label>
          ))}
        </fieldset>
        <div className="modal-actions">
          <span className="quiet">No transcript is changed.</span>
          <button type="button" className="button" onClick={closeOverlay}>
            Cancel
          </button>
          <button type="submit" className="button primary">
            Split
          </button>
        </div>
      </form>
    </Modal>
  );
}
