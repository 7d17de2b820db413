import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, use } from "react";
import { ConversationContext } from "./context";

interface Props {
  rowKey: string;
  open: boolean;
  icon: LucideIcon;
  name: string;
  summary?: string | null;
  /** Shown after the summary, inside the button. */
  note?: ReactNode;
  /** A control beside the button. */
  beside?: ReactNode;
  children?: ReactNode;
}

/** One quiet line that unfolds. The list keeps whether it is open, because rows out of view are unmounted. */
export function Fold({ rowKey, open, icon: Icon, name, summary, note, beside, children }: Props) {
  const { toggle } = use(ConversationContext);
  return (
    <>
      <div className="fold">
        <button type="button" className="fold-line" aria-expanded={open} onClick={() => toggle(rowKey, !open)}>
          <Icon />
          <span className="fold-name truncate">{name}</span>
          {summary && <span className="fold-summary truncate">{summary}</span>}
          {note}
          <ChevronRight className="fold-chevron" />
        </button>
        {beside}
      </div>
      {open && children && <div className="fold-body">{children}</div>}
    </>
  );
}
