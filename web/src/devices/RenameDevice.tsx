import { type FormEvent, useState } from "react";
import { closeOverlay } from "../app/overlay";
import { Refusal } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { Modal } from "../ui/Modal";
import { type Device, requests } from "./requests";

export function RenameDevice({ device, renamed }: { device: Device; renamed(): void }) {
  const [name, setName] = useState(device.name);
  const saving = useSaving();
  async function save(event: FormEvent) {
    event.preventDefault();
    if (await saving.attempt(() => requests.rename(device.id, name).then(renamed))) closeOverlay();
  }
  return (
    <Modal title="Rename device" onClose={closeOverlay}>
      <form className="modal-form" onSubmit={save}>
        <input
          className="setting-field"
          aria-label="Name"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Refusal failure={saving.failure} />
        <div className="modal-actions">
          <span />
          <button type="button" className="button" onClick={closeOverlay}>
            Cancel
          </button>
          <button type="submit" className="button primary" disabled={saving.stage === "busy"}>
            Rename
          </button>
        </div>
      </form>
    </Modal>
  );
}
