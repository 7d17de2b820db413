import type { Card, CardAction, PullRequest } from "../api/types";
import { overlay } from "../app/overlay";
import { type Offer, offerOf } from "../card/actions";
import { OfferButton } from "../card/OfferButton";
import { concerns, nameOf, nextStep } from "./choice";

/** The card's control, aimed at one of its pull requests. */
export function offerFor(card: Card, action: CardAction, pr?: PullRequest): Offer | undefined {
  const offer = offerOf(card, action);
  if (!offer || !pr) return offer;
  if (!concerns(action, pr)) return undefined;
  return offer.why ? offer : { ...offer, run: () => overlay.set({ kind: "pull-request", action, card, pr }) };
}

/** What plainly comes next for the card's pull requests. */
export function StepButton({ card }: { card: Card }) {
  const step = nextStep(card);
  if (!step) return null;
  const { action, pr } = step;
  const label = action === "merge" && pr && card.pull_requests.length > 1 ? `Merge ${nameOf(card, pr)}` : undefined;
  return <OfferButton card={card} offer={offerFor(card, action, pr)} label={label} className="next-step" />;
}
