import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { Failure } from "../api/failure";
import { closeOverlay } from "../app/overlay";
import { Hint } from "../ui/Hint";

interface Props {
  isLoading: boolean;
  failure?: Failure;
  /** A few words on the outcome, beside the buttons. */
  status: string;
  buttons: ReactNode;
  children: ReactNode;
}

export function Frame({ isLoading, failure, status, buttons, children }: Props) {
  return (
    <div className="modal-form">
      {failure && (
        <p className="cleanup-failure" role="alert">
          <span data-tone="wrong">{failure.message}</span>{" "}
          <span className="quiet">
            <Hint text={failure.hint} />
          </span>
        </p>
      )}
      {isLoading && !failure && (
        <p className="modal-loading">
          <LoaderCircle className="spin" /> Checking that nothing would be lost…
        </p>
      )}
      {children}
      <div className="modal-actions">
        <span className="quiet" role="status">
          {status}
        </span>
        <button type="button" className="button" onClick={closeOverlay}>
          Close
        </button>
        {buttons}
      </div>
    </div>
  );
}
