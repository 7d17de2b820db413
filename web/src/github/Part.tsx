import { type ReactNode, useId, useState } from "react";

interface PartProps {
  title: string;
  summary?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Part({ title, summary, action, children }: PartProps) {
  const id = useId();
  return (
    <section className="pr-part" aria-labelledby={id}>
      <div className="pr-part-head">
        <h4 id={id}>{title}</h4>
        <span className="quiet">{summary}</span>
        {action}
      </div>
      {children}
    </section>
  );
}

interface RowsProps<T> {
  items: T[];
  /** How many show at first, and how many more at each click. */
  first: number;
  step: number;
  className: string;
  children(item: T): ReactNode;
}

/** A list that may have hundreds of rows, of which the first matter most. */
export function Rows<T>({ items, first, step, className, children }: RowsProps<T>) {
  const [extra, setExtra] = useState(0);
  const left = items.length - first - extra;
  if (items.length === 0) return null;
  return (
    <ul className={className}>
      {items.slice(0, first + extra).map((item, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: GitHub's items come without ids, and may be equal
        <li key={index}>{children(item)}</li>
      ))}
      {left > 0 && (
        <li className="pr-more">
          <button type="button" className="button subtle" onClick={() => setExtra(extra + step)}>
            {left > step ? `Show ${step} more of ${left}` : `Show ${left} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
