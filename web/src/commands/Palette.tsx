import { useMemo, useRef, useState } from "react";
import { closeOverlay } from "../app/overlay";
import { currentCard } from "../board/selection";
import { wordMatcher } from "../filters/match";
import { inShownOrder } from "../search/hits";
import { allResultsItem, foundCardItem, historyItems } from "../search/palette-items";
import { Advice, Progress } from "../search/parts";
import { SuggestionRow } from "../search/SuggestionRow";
import { nextStep } from "../search/suggestions";
import { useSearch } from "../search/use-search";
import { Hint } from "../ui/Hint";
import { Picker } from "./Picker";
import { cardItem, commandItems, editItems, filterItems, findCards, type Item, settingItems } from "./palette-items";

const MOST_CARDS = 5;
const MOST_SESSIONS = 12;

export function Palette() {
  const [typed, setTyped] = useState("");
  const q = typed.trim();
  const field = useRef<HTMLInputElement>(null);
  const { question, hits, failure, gaps, pending, slow, retry } = useSearch(q, MOST_SESSIONS, inShownOrder);
  // An answer is for the ask that showed when the palette opened.
  const [opened] = useState(currentCard);

  // Worked out for each query and not for each live change, so that rows hold still under the cursor.
  const local = useMemo(() => {
    const now = currentCard();
    const card = now && { ...now, asks: now.id === opened?.id ? opened.asks : [] };
    const fits = wordMatcher(q);
    const matching = (items: Item[]) => items.filter((item) => fits(`${item.label} ${item.words ?? ""}`));
    const all = card ? matching(editItems(card)) : [];
    // Enter on the first row must not answer for someone who was only searching.
    const [answers, edits] = [all.filter((item) => item.answers), all.filter((item) => !item.answers)];
    const answering = { id: "answers", heading: "Answer", items: answers };
    const isAskedFor = q.length > 1 && answers.some(({ label }) => label.toLowerCase().startsWith(q.toLowerCase()));
    const commands = matching([...commandItems(), ...(q ? [...filterItems(), ...settingItems()] : [])]).slice(0, 14);
    return {
      above: [
        ...(isAskedFor ? [answering] : []),
        { id: "edits", heading: card?.title, items: edits.filter((item) => !item.unavailable) },
      ],
      cards: findCards(q).slice(0, MOST_CARDS),
      below: [
        { id: "commands", heading: "Commands", items: commands },
        ...(isAskedFor ? [] : [answering]),
        { id: "unavailable", heading: "Not available for this card", items: edits.filter((item) => item.unavailable) },
      ],
    };
  }, [q, opened]);

  const hitOf = (card: string) => hits.find(({ id }) => id === card);
  const cards = local.cards.map((card) => (q ? foundCardItem(card, q, hitOf(card.id)) : cardItem(card)));
  const instant = [...local.above, { id: "cards", heading: "Cards", items: cards }, ...local.below];
  const first = instant.flatMap(({ items }) => items)[0];
  const history = q ? hits.filter(({ id }) => !local.cards.some((card) => card.id === id)) : [];
  // What the server finds comes last, where its arrival moves no other row.
  const groups = [
    ...instant,
    { id: "history", heading: "History", items: history.flatMap(historyItems) },
    { id: "all", items: q && hits.length > 0 ? [allResultsItem(q)] : [] },
  ];

  const failed = failure && (
    <>
      The history could not be searched: {failure.message.replace(/[^.?!]$/, "$&.")} <Hint text={failure.hint} />
      <button type="button" className="button" onClick={retry}>
        Try again
      </button>
    </>
  );
  const nothing = question.q ? (
    <>
      {!nextStep(question.q) && "Nothing matches. "}
      <Advice q={question.q} />
    </>
  ) : (
    "Searching…"
  );

  return (
    <Picker
      title="Search sessions and commands"
      placeholder="Search all sessions, or type a command…"
      className="searching"
      field={field}
      status={<Progress slow={slow} />}
      tools={<SuggestionRow typed={typed} field={field} onType={setTyped} />}
      groups={groups}
      note={
        failed ||
        (!first && history.length === 0 ? (
          <>
            {nothing} {gaps}
          </>
        ) : (
          q && gaps
        ))
      }
      // Where a card opens depends on its snippet. A command waits for nothing.
      pending={pending && (!first || first.view !== undefined)}
      typed={typed}
      onType={setTyped}
      onClose={closeOverlay}
    />
  );
}
