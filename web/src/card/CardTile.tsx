import "./card.css";
import { GitBranch, Info, Play } from "lucide-react";
import { memo } from "react";
import type { Card } from "../api/types";
import { CardAsk } from "../asks/CardAsk";
import { useDraggable } from "../board/dragging";
import { useSelectable } from "../board/use-selectable";
import { StepButton } from "../github/StepButton";
import { Link } from "../navigation/Link";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { IconButton } from "../ui/IconButton";
import { Meter } from "../usage/Meter";
import { bestOffer, perform } from "./actions";
import { MenuButton, openMenuAtPointer } from "./CardMenu";
import { Chips } from "./Chips";
import { Marks } from "./Marks";
import { Goal, Now } from "./Now";
import { OfferButton } from "./OfferButton";
import { RemoteTrouble } from "./Remote";
import { StatusIcon } from "./StatusIcon";

export const CardTile = memo(function CardTile({ card }: { card: Card }) {
  const { selected, link } = useSelectable(card.id);
  const drag = useDraggable(card.id, !useStore(isPhone));
  const [ask] = card.asks;
  // Beside the few words that head an ask, the meter needs no row of its own.
  const meterInAsk = ask !== undefined && card.asks.length === 1 && !ask.expires_at;
  return (
    <article
      ref={drag.ref}
      className="card"
      data-card-id={card.id}
      data-asks={ask !== undefined}
      data-selected={selected}
      data-drop-edge={drag.edge}
      data-offline={card.team?.offline_since ? true : undefined}
      data-dragging={drag.dragging}
      onContextMenu={(event) => openMenuAtPointer(card, event)}
    >
      <div className="card-head">
        <StatusIcon card={card} />
        <Link {...link} className="card-title card-link" dir="auto">
          {card.title}
        </Link>
        <Marks card={card} />
      </div>
      {ask ? (
        <CardAsk key={ask.id} card={card} ask={ask} aside={meterInAsk && <Meter card={card} />} />
      ) : (
        <Now card={card} />
      )}
      {card.blocked && <OfferButton className="card-way-out" card={card} offer={bestOffer(card)} />}
      <Goal card={card} />
      {card.caveat && (
        <p className="card-caveat">
          <Info />
          <span>{card.caveat}</span>
        </p>
      )}
      <RemoteTrouble card={card} />
      <Chips card={card} withMeter={!meterInAsk} />
      <StepButton card={card} />
      <div className="card-foot">
        {card.project_name && <span className="card-project truncate">{card.project_name}</span>}
        {card.branch && (
          <span className="card-branch">
            <GitBranch />
            <span className="truncate">{card.branch}</span>
          </span>
        )}
        <Age className="card-age" at={card.since} />
        {card.actions.includes("start") && !card.launch_error && (
          <IconButton
            className="start-button"
            icon={Play}
            label="Start"
            shortcut="S"
            onClick={() => perform(card, "start")}
          />
        )}
        <MenuButton card={card} />
      </div>
    </article>
  );
});
