import { type PointerEvent, useState } from "react";
import { axisTop, periodName } from "./periods";

export interface Bar {
  period: string;
  /** Stacked from the bottom. */
  parts: { value: number; kind: "plain" | "blocked" }[];
  /** Its figures in words. */
  text: string;
  /** It stands for more than its height shows. */
  isPartial?: boolean;
}

interface Props {
  label: string;
  bars: Bar[];
  /** The axis ends at a round number of these. */
  unit?(most: number): number;
  format(value: number): string;
}

const MOST_LABELS = 5;
const percent = (share: number) => `${share * 100}%`;
const heightOf = (parts: Bar["parts"]) => parts.reduce((sum, part) => sum + part.value, 0);

/** Drawn in shares of its box, so it fits any width unmeasured. A table beside it must hold the same figures. */
export function BarChart({ label, bars, unit, format }: Props) {
  const [pointedAt, setPointedAt] = useState<string>();
  const most = Math.max(0, ...bars.map((bar) => heightOf(bar.parts)));
  const top = axisTop(most, unit?.(most));
  const slot = 1 / bars.length;
  const width = Math.min(slot * 0.7, 0.05);
  const labelGap = Math.ceil(bars.length / MOST_LABELS);
  const pointed = bars.find((bar) => bar.period === pointedAt);
  const tallest = bars.find((bar) => most > 0 && heightOf(bar.parts) === most);
  const told = pointed ?? tallest;

  function point(event: PointerEvent<SVGSVGElement>) {
    const box = event.currentTarget.getBoundingClientRect();
    setPointedAt(bars[Math.floor((event.clientX - box.left) / box.width / slot)]?.period);
  }

  return (
    <div className="chart">
      <p className="chart-readout">{told && `${pointed ? "" : "Most: "}${periodName(told.period)} · ${told.text}`}</p>
      <svg
        role="img"
        aria-label={label}
        onPointerMove={point}
        onPointerDown={point}
        onPointerLeave={(event) => event.pointerType === "mouse" && setPointedAt(undefined)}
      >
        {[0, 0.5, 1].map((share) => (
          <g key={share}>
            <line x1="0" x2="100%" y1={percent(1 - share)} y2={percent(1 - share)} />
            <text x="-8" y={percent(1 - share)} dy="0.35em" textAnchor="end">
              {share === 0 ? "0" : format(top * share)}
            </text>
          </g>
        ))}
        {bars.map((bar, index) => {
          const middle = (index + 0.5) * slot;
          return (
            <g key={bar.period} data-pointed={bar === pointed}>
              {bar.parts.map(({ kind, value }, level) => (
                <rect
                  key={kind}
                  data-kind={kind}
                  x={percent(middle - width / 2)}
                  y={percent(1 - heightOf(bar.parts.slice(0, level + 1)) / top)}
                  width={percent(width)}
                  height={percent(value / top)}
                  rx="1.5"
                />
              ))}
              {bar.isPartial && (
                <text x={percent(middle)} y={percent(1 - heightOf(bar.parts) / top)} dy="-4" textAnchor="middle">
                  +
                </text>
              )}
              {(bars.length - 1 - index) % labelGap === 0 && (
                <text x={percent(middle)} y="100%" dy="18" textAnchor="middle">
                  {periodName(bar.period)}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
