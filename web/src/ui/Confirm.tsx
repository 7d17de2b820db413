import { closeOverlay, type Question } from "../app/overlay";
import { Modal } from "./Modal";

export function Confirm({ title, text, verb, run }: Question) {
  function agree() {
    closeOverlay();
    run();
  }
  return (
    <Modal title={title} onClose={closeOverlay}>
      <div className="modal-form">
        <p className="modal-text">{text}</p>
        <div className="modal-actions">
          <span />
          <button type="button" className="button" onClick={closeOverlay}>
            Cancel
          </button>
          <button type="button" className="button primary" onClick={agree} data-autofocus>
            {verb}
          </button>
        </div>
      </div>
    </Modal>
  );
}
