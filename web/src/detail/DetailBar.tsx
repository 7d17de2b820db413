import { ChevronDown, ChevronUp, GitBranch, Maximize2, Minimize2, X } from "lucide-react";
import type { Card } from "../api/types";
import { moveSelection } from "../board/selection";
import { bestOffer, offersOf } from "../card/actions";
import { MenuButton } from "../card/CardMenu";
import { OfferButton } from "../card/OfferButton";
import { StatusIcon } from "../card/StatusIcon";
import { COLUMNS } from "../card/vocabulary";
import { closeCard, navigate, route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { IconButton } from "../ui/IconButton";

const AT_HAND = ["pin", "unpin", "archive", "restore"];

export function DetailBar({ card }: { card: Card }) {
  const focus = useStore(route, (now) => now.focus);
  const controls = offersOf(card).filter(({ action }) => AT_HAND.includes(action));
  return (
    <div className="detail-bar">
      <span className="detail-status">
        <StatusIcon card={card} />
        {COLUMNS[card.column].label}
      </span>
      {card.project_name && <span className="detail-crumb truncate">{card.project_name}</span>}
      {card.branch && (
        <span className="card-branch">
          <GitBranch />
          <span className="truncate">{card.branch}</span>
        </span>
      )}
      <div className="detail-bar-end">
        <OfferButton card={card} offer={bestOffer(card)} className="best-offer" />
        {controls.map(({ action, icon, label, key, run }) => (
          <IconButton
            key={action}
            className="wide-only"
            icon={icon}
            label={label}
            shortcut={key.toUpperCase()}
            onClick={() => run(card)}
          />
        ))}
        <MenuButton card={card} />
        <span className="divider wide-only" />
        <IconButton
          className="wide-only"
          icon={ChevronUp}
          label="Previous card"
          shortcut="K"
          onClick={() => moveSelection("up")}
        />
        <IconButton
          className="wide-only"
          icon={ChevronDown}
          label="Next card"
          shortcut="J"
          onClick={() => moveSelection("down")}
        />
        <IconButton
          className="wide-only"
          icon={focus ? Minimize2 : Maximize2}
          label={focus ? "Back to the drawer" : "Focus on this card"}
          shortcut="F"
          onClick={() => navigate({ focus: !focus }, "replace")}
        />
        <IconButton icon={X} label="Close" shortcut="Esc" onClick={closeCard} />
      </div>
    </div>
  );
}
