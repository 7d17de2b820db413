import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Failure } from "../api/failure";
import { Hint } from "./Hint";

/** What stands in the middle of a view that has nothing to show. */
export function Placeholder({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="placeholder">
      <span className="placeholder-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="placeholder loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

export function Failed({ title, failure, retry }: { title: string; failure: Failure; retry(): void }) {
  return (
    <Placeholder icon={CircleAlert} title={title}>
      <p>{failure.message}</p>
      {failure.hint && (
        <p>
          <Hint text={failure.hint} />
        </p>
      )}
      <button type="button" className="button" onClick={retry}>
        Try again
      </button>
    </Placeholder>
  );
}
