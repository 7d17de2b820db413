import type { Card } from "../api/types";
import type { Offer } from "./actions";

/** One that is unavailable still takes a click, to say why: a finger cannot hover. */
export function OfferButton({
  card,
  offer,
  label,
  className = "",
}: {
  card: Card;
  offer?: Offer;
  label?: string;
  className?: string;
}) {
  if (!offer) return null;
  const { icon: Icon, why, key, run } = offer;
  return (
    <button
      type="button"
      className={`button ${className}`}
      aria-disabled={why && true}
      title={
        why ? `${why.message}. ${why.hint}` : `${offer.label} (${key.replace(/.$/, (last) => last.toUpperCase())})`
      }
      onClick={() => run(card)}
    >
      <Icon />
      {label ?? offer.label.replace("…", "")}
    </button>
  );
}
