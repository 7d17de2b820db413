import "./meter.css";
import type { Card } from "../api/types";
import { compactNumber } from "../format/numbers";
import { contextText, costText, percentFull, totalTokens, unpricedText } from "./words";

/** A tile's context and cost. The context matters only while a process can still fill it. */
export function Meter({ card }: { card: Card }) {
  if (totalTokens(card.tokens) === 0) return null;
  const context = card.live ? card.context : null;
  const percent = context && percentFull(context);
  return (
    <span className="meter">
      {context && (
        <span title={`Context: ${contextText(context)}`}>
          {percent !== null && (
            <svg viewBox="0 0 12 12" aria-hidden="true">
              <circle cx="6" cy="6" r="4.5" />
              <circle cx="6" cy="6" r="4.5" pathLength="100" strokeDasharray={`${percent} 100`} />
            </svg>
          )}
          {percent === null ? compactNumber(context.tokens) : `${percent}%`}
          <span className="visually-hidden"> of context used</span>
        </span>
      )}
      <span title={unpricedText(card.cost) ?? "Estimated cost"}>{costText(card.cost)}</span>
    </span>
  );
}
