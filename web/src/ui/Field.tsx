import { type ReactNode, useId } from "react";

/** A control in a dialog, under its label. */
export function Field({ label, about, children }: { label: string; about?: string; children(id: string): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <p>
        <label htmlFor={id}>{label}</label>
        <span className="quiet">{about}</span>
      </p>
      {children(id)}
    </div>
  );
}
