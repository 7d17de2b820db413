import * as Dialog from "@radix-ui/react-dialog";
import { type ReactNode, useState } from "react";

interface Props {
  title: string;
  hideTitle?: boolean;
  className?: string;
  onClose(): void;
  children: ReactNode;
}

function keepForToasts(event: Event) {
  if (event.target instanceof Element && event.target.closest(".toaster")) event.preventDefault();
}

function focusMarked(event: Event) {
  const marked = (event.target as Element).querySelector<HTMLElement>("[data-autofocus]");
  if (!marked) return;
  event.preventDefault();
  marked.focus();
}

/** A dialog that is open for as long as it is mounted. The focus starts on `data-autofocus`, or the first control. */
export function Modal({ title, hideTitle, className = "", onClose, children }: Props) {
  const restoreFocus = useFocusReturn();
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          className={`modal ${className}`}
          aria-describedby={undefined}
          onInteractOutside={keepForToasts}
          onOpenAutoFocus={focusMarked}
          onCloseAutoFocus={restoreFocus}
          onEscapeKeyDown={(event) => event.isComposing && event.preventDefault()}
        >
          <Dialog.Title className={hideTitle ? "visually-hidden" : "modal-title"}>{title}</Dialog.Title>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** Radix gives focus back to a trigger, and ours open from keys. What took the focus meanwhile keeps it. */
export function useFocusReturn() {
  const [opener] = useState(() => document.activeElement);
  return (event: Event) => {
    event.preventDefault();
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  };
}
