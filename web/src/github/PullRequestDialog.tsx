import { useState } from "react";
import type { Card, CardAction, PullRequest } from "../api/types";
import { closeOverlay, type Overlay, overlay } from "../app/overlay";
import { Picker } from "../commands/Picker";
import { wordMatcher } from "../filters/match";
import { useCard } from "../live/cards";
import { candidatesFor, nameOf } from "./choice";
import { FeedbackDialog } from "./FeedbackDialog";
import { DismissDialog, LinkDialog } from "./LinkDialogs";
import { MergeDialog } from "./MergeDialog";
import { OpenDialog } from "./OpenDialog";
import { stateOf } from "./standing";

/** The dialog for one of the card's actions. It asks which pull request is meant if that is not plain. */
export function PullRequestDialog({ action, card: opened, pr: given }: Extract<Overlay, { kind: "pull-request" }>) {
  const card = useCard(opened);
  if (action === "open_pull_request") return <OpenDialog card={card} />;
  if (action === "link_pull_request") return <LinkDialog card={card} />;
  // From the card as it was, so that the dialog never turns to another pull request.
  const candidates = given ? [given] : candidatesFor(action, opened);
  const [pr] = candidates;
  if (!pr || candidates.length > 1) return <Which action={action} card={card} candidates={candidates} />;
  if (action === "merge") return <MergeDialog card={card} opened={pr} />;
  if (action === "dismiss_pull_request") return <DismissDialog card={card} pr={pr} />;
  return <FeedbackDialog card={card} pr={pr} about={action === "send_checks" ? "checks" : "threads"} />;
}

function Which({ action, card, candidates }: { action: CardAction; card: Card; candidates: PullRequest[] }) {
  const [typed, setTyped] = useState("");
  const items = candidates
    .map((pr) => {
      const state = stateOf(pr);
      return {
        id: pr.url,
        icon: <state.icon />,
        label: `${nameOf(card, pr)} ${pr.standing?.title ?? ""}`,
        note: state.label,
        run: () => overlay.set({ kind: "pull-request", action, card, pr }),
      };
    })
    .filter(({ label }) => wordMatcher(typed)(label));
  return (
    <Picker
      title="Which pull request?"
      placeholder="Which pull request?"
      groups={[{ id: "pull requests", items }]}
      note={items.length === 0 && "None of this card's pull requests matches."}
      typed={typed}
      onType={setTyped}
      onClose={closeOverlay}
    />
  );
}
