import "./dialogs.css";
import { LoaderCircle } from "lucide-react";
import type { KeyboardEvent, ReactNode, SyntheticEvent } from "react";
import type { Failure } from "../api/failure";
import { closeOverlay, overlay } from "../app/overlay";
import { bindingOf } from "../commands/bindings";
import { Modal } from "../ui/Modal";
import { Notice } from "./parts";

interface Props {
  title: string;
  wide?: boolean;
  /** What is being read, while there is nothing to show yet. */
  loading?: string | false;
  /** Why what it shows could not be read. */
  unread?: Failure;
  reread?(): void;
  refusal?: Failure;
  /** Beside the buttons. */
  note?: ReactNode;
  /** The words on the button that agrees. Without them, the dialog can only be closed. */
  verb?: string;
  decline?: string;
  isReady?: boolean;
  isBusy?: boolean;
  /** Nothing is to be filled in, so Enter agrees. */
  confirms?: boolean;
  submit(): void;
  children?: ReactNode;
}

export function DialogForm(props: Props) {
  const { title, wide, loading, unread, refusal, verb, decline = "Cancel", isReady = true, isBusy } = props;
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (verb && isReady && !isBusy) props.submit();
  }
  const onKeyDown = (event: KeyboardEvent) => bindingOf(event.nativeEvent) === "Mod+Enter" && submit(event);
  return (
    <Modal title={title} className={`pr-dialog ${wide ? "wide" : ""}`} onClose={closeOverlay}>
      <form className="modal-form" onSubmit={submit} onKeyDown={onKeyDown}>
        <div className="pr-dialog-body">
          {loading && !unread && (
            <p className="modal-loading" role="status">
              <LoaderCircle className="spin" /> {loading}
            </p>
          )}
          {props.children}
        </div>
        {unread && !refusal && (
          <Notice tone="wrong" message={unread.message} hint={unread.hint}>
            <button type="button" className="button" onClick={props.reread}>
              Try again
            </button>
          </Notice>
        )}
        {refusal && <Notice tone="wrong" message={refusal.message} hint={refusal.hint} />}
        <div className="modal-actions">
          <span className="quiet">{props.note}</span>
          <button type="button" className="button" onClick={closeOverlay}>
            {/* Closing does not call back a request that is on its way. */}
            {verb && !isBusy ? decline : "Close"}
          </button>
          {verb && (
            <button
              type="submit"
              className="button primary"
              aria-disabled={!isReady || isBusy}
              data-autofocus={props.confirms}
            >
              {isBusy && <LoaderCircle className="spin" />}
              {verb}
            </button>
          )}
        </div>
      </form>
    </Modal>
  );
}

/** Awaits a request, and then closes the dialog that made it, unless another has taken its place. */
export async function closeAfter<T>(request: Promise<T>): Promise<T> {
  const own = overlay.get();
  const answer = await request;
  if (overlay.get() === own) closeOverlay();
  return answer;
}
