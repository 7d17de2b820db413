import { CircleAlert, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore } from "../state/store";
import { Hint } from "./Hint";
import { IconButton } from "./IconButton";
import { dismiss, type Toast, toasts, undo } from "./toasts";

export function Toaster({ atTop }: { atTop: boolean }) {
  return (
    <section className="toaster" data-at-top={atTop} aria-label="Messages" aria-live="polite">
      {useStore(toasts).map((toast) => (
        <Message key={toast.id} toast={toast} />
      ))}
    </section>
  );
}

function Message({ toast }: { toast: Toast }) {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismiss(toast.id), toast.failed ? 12_000 : 7_000);
    return () => clearTimeout(timer);
  }, [held, toast]);

  return (
    <div
      className="toast"
      role={toast.failed ? "alert" : "status"}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
    >
      {toast.failed && <CircleAlert data-tone="wrong" />}
      <div className="toast-text">
        <p>{toast.text}</p>
        {toast.hint && (
          <p className="quiet">
            <Hint text={toast.hint} />
          </p>
        )}
      </div>
      {toast.undo && (
        <button type="button" className="button" title="Undo (Z)" onClick={() => undo(toast)}>
          Undo
        </button>
      )}
      <IconButton icon={X} label="Dismiss" onClick={() => dismiss(toast.id)} />
    </div>
  );
}
