import type { ReactNode } from "react";

export interface Row {
  key: string;
  name: ReactNode;
  cells: ReactNode[];
  /** Drawn as a bar beneath the name, against the largest of the table. */
  size?: number;
}

interface Props {
  label: string;
  /** The first is that of the names. */
  headings: string[];
  rows: Row[];
}

export function Table({ label, headings, rows }: Props) {
  const most = Math.max(0, ...rows.map((row) => row.size ?? 0));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className="usage-table" aria-label={`${label}, as a table`} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, name, cells, size }) => (
            <tr key={key}>
              <th scope="row">
                <div className="truncate">{name}</div>
                {size !== undefined && (
                  <svg aria-hidden="true">
                    <rect width={`${most > 0 ? (size / most) * 100 : 0}%`} height="100%" rx="1.5" />
                  </svg>
                )}
              </th>
              {cells.map((cell, column) => (
                <td key={headings[column + 1]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** The figures of a chart, for whoever wants them exact or cannot see it. */
export function FoldedTable(props: Props) {
  return (
    <details className="usage-fold">
      <summary>Show as a table</summary>
      <Table {...props} />
    </details>
  );
}
