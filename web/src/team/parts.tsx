import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { asFailure } from "../api/failure";
import { closeOverlay, overlay } from "../app/overlay";
import { Modal } from "../ui/Modal";
import { toast } from "../ui/toasts";
import { Secret } from "./Entrance";

/** One row of a section. `children` are its controls. */
export function Item({
  icon: Icon,
  title,
  about,
  children,
}: {
  icon: LucideIcon;
  title: string;
  about?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="setting-notice team-item">
      <Icon />
      <div className="setting-words">
        <strong dir="auto">{title}</strong>
        <p>{about}</p>
      </div>
      {children && <div className="team-item-controls">{children}</div>}
    </div>
  );
}

export function tellFailure(error: unknown) {
  const { message, hint } = asFailure(error);
  toast({ text: `${message}.`, hint, failed: true });
}

interface RemovalProps {
  verb: string;
  name: string;
  consequence: string;
  run(): Promise<unknown>;
}

/** Asks first. */
export function Removal({ verb, name, consequence, run }: RemovalProps) {
  const ask = () =>
    overlay.set({
      kind: "confirm",
      title: `${verb} ${name}?`,
      text: consequence,
      verb,
      run: () => void run().catch(tellFailure),
    });
  return (
    <button type="button" className="button subtle" aria-label={`${verb} ${name}`} onClick={ask}>
      {verb}
    </button>
  );
}

export function showSecret(title: string, text: string, secret: string) {
  const element = (
    <Modal title={title} onClose={closeOverlay}>
      <div className="modal-form">
        <p className="modal-text">{text}</p>
        <Secret text={secret} label="Copy it" />
        <div className="modal-actions">
          <span className="quiet">It is not shown again.</span>
          <button type="button" className="button" onClick={closeOverlay}>
            Close
          </button>
        </div>
      </div>
    </Modal>
  );
  overlay.set({ kind: "dialog", element });
}
