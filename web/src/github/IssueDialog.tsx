import type { Card } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { offerOf } from "../card/actions";
import { commandCard } from "../card/drive";
import { OfferButton } from "../card/OfferButton";
import { useCard } from "../live/cards";
import { DialogForm } from "./DialogForm";
import { IssuePrompt } from "./IssuePrompt";
import { Notice } from "./parts";

/** A stranger wrote the prompt, so it is shown before it starts anything. */
export function IssueDialog({ card: opened }: { card: Card }) {
  const card = useCard(opened);
  function start() {
    closeOverlay();
    void commandCard(card, "start");
  }
  return (
    <DialogForm
      title={`Start issue #${opened.issue?.number}`}
      wide
      note={<OfferButton card={card} offer={offerOf(card, "edit_task")} className="subtle" />}
      verb="Start"
      confirms
      isReady={card.actions.includes("start")}
      submit={start}
    >
      {card.detail && <Notice tone="attention" message={card.detail} />}
      <IssuePrompt card={card} />
    </DialogForm>
  );
}
