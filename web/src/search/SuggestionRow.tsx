import { type RefObject, useState } from "react";
import { flushSync } from "react-dom";
import { archivedCards } from "../archive/pages";
import { cards } from "../live/cards";
import { type Known, type Suggestion, suggest } from "./suggestions";

function knownNames(): Known {
  const newestFirst = [...cards.get().values(), ...archivedCards.get().cards]
    .filter((card) => !card.hidden)
    .sort((a, b) => b.updated_at.localeCompare(a.updated_at));
  return {
    project: newestFirst.flatMap((card) => card.project_name ?? []),
    branch: newestFirst.flatMap((card) => card.branch ?? []),
  };
}

interface Props {
  typed: string;
  field: RefObject<HTMLInputElement | null>;
  onType(typed: string): void;
}

/** A row of buttons under the field, each of which types something into it. */
export function SuggestionRow({ typed, field, onType }: Props) {
  // Sweden writes a day as the query does.
  const [today] = useState(() => new Date().toLocaleDateString("sv"));
  function take({ query, caretFromEnd }: Suggestion) {
    flushSync(() => onType(query));
    field.current?.focus();
    field.current?.setSelectionRange(query.length - caretFromEnd, query.length - caretFromEnd);
  }
  return (
    <fieldset className="suggestions" aria-label="Narrow the search">
      {suggest(typed, knownNames(), today).map((suggestion) => (
        <button
          key={suggestion.label}
          type="button"
          className="chip"
          title={suggestion.meaning}
          // The field keeps the focus, and so a phone its keyboard.
          onMouseDown={(event) => event.preventDefault()}
          // Enter presses this button, and not the selected result.
          onKeyDown={(event) => event.key === "Enter" && event.stopPropagation()}
          onClick={() => take(suggestion)}
        >
          <span className="truncate">{suggestion.label}</span>
        </button>
      ))}
    </fieldset>
  );
}
