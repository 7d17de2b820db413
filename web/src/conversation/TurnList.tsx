import { useEffect, useRef } from "react";
import type { Schemas } from "../api/types";
import { fullTime, timeOfDay } from "../format/time";

export type Turn = Schemas["Turn"];

interface Props {
  turns: Turn[];
  kept: number;
  /** The highest number that may be chosen. */
  most: number;
  onChoose(kept: number): void;
}

export function TurnList({ turns, kept, most, onChoose }: Props) {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const chosen = list.current?.querySelector<HTMLElement>(":checked");
    chosen?.focus();
    chosen?.scrollIntoView({ block: "center" });
  }, []);
  return (
    <div className="turn-list" ref={list} role="radiogroup" aria-label="The last turn to keep">
      {turns.map(({ number, prompt }) => (
        <label key={number} className="turn-choice" data-left-out={number > kept || undefined}>
          <input
            type="radio"
            name="turn"
            checked={number === kept}
            disabled={number > most}
            onChange={() => onChoose(number)}
          />
          <span className="turn-number">{number}</span>
          <span className="truncate turn-prompt" dir="auto">
            {prompt.text}
          </span>
          {prompt.at && (
            <time dateTime={prompt.at} title={fullTime(prompt.at)}>
              {timeOfDay(prompt.at)}
            </time>
          )}
        </label>
      ))}
    </div>
  );
}
