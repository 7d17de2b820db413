import "./cleanup.css";
import type { Card } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { named } from "../card/edit";
import { Modal } from "../ui/Modal";
import { FinishedCards } from "./FinishedCards";
import { OneCard } from "./OneCard";

/** Without a card, it is for all finished cards. */
export function CleanupDialog({ card }: { card?: Card }) {
  return (
    <Modal
      title={card ? `Clean up ${named(card)}` : "Clean up finished cards"}
      className="cleanup"
      onClose={closeOverlay}
    >
      {card ? <OneCard card={card} /> : <FinishedCards />}
    </Modal>
  );
}
